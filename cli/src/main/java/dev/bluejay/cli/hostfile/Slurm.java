package dev.bluejay.cli.hostfile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the hosts of a Slurm allocation from the variables that mpirun goes by too. */
public final class Slurm {
    private static final String NODES = "SLURM_JOB_NODELIST";
    private static final String TASKS = "SLURM_TASKS_PER_NODE";
    private static final int MOST_HOSTS = 100_000;

    private static final Pattern COMMA_OUTSIDE_BRACKETS = Pattern.compile(",(?![^\\[]*])");
    private static final Pattern BRACKETS = Pattern.compile("([^\\[]*)\\[([^]]*)](.*)");
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,9})(?:-([0-9]{1,9}))?");
    private static final Pattern REPEAT = Pattern.compile("([0-9]{1,5})(?:\\(x([0-9]{1,5})\\))?");

    private Slurm() {}

    /** Returns none outside an allocation. */
    public static List<Host> hosts(Map<String, String> environment) {
        String list = environment.getOrDefault(NODES, environment.getOrDefault("SLURM_NODELIST", ""));
        if (list.isEmpty()) {
            return List.of();
        }
        List<String> names = new ArrayList<>();
        COMMA_OUTSIDE_BRACKETS.splitAsStream(list).forEach(item -> expand(item, names));
        List<OptionalInt> slots = slots(environment.getOrDefault(TASKS, ""), names.size());
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Host(names.get(i), slots.get(i), NODES))
                .toList();
    }

    /** Expands an item such as {@code rack[1-2]n[08-10,12]}. */
    private static void expand(String item, List<String> names) {
        Matcher brackets = BRACKETS.matcher(item);
        if (!brackets.matches()) {
            names.add(MachineName.check(item, NODES));
            if (names.size() > MOST_HOSTS) {
                throw new HostfileException(NODES, "it names more than " + MOST_HOSTS + " hosts");
            }
            return;
        }
        for (String text : brackets.group(2).split(",", -1)) {
            Matcher range = RANGE.matcher(text);
            if (!range.matches() || lastOf(range) < Integer.parseInt(range.group(1))) {
                throw new HostfileException(NODES, MachineName.show(text) + " is not a range such as 01-16");
            }
            for (int number = Integer.parseInt(range.group(1)); number <= lastOf(range); number++) {
                String digits = Integer.toString(number);
                String zeros = "0".repeat(Math.max(0, range.group(1).length() - digits.length()));
                expand(brackets.group(1) + zeros + digits + brackets.group(3), names);
            }
        }
    }

    private static int lastOf(Matcher range) {
        return Integer.parseInt(range.group(range.group(2) != null ? 2 : 1));
    }

    /** Reads counts such as {@code 4(x2),3}. */
    private static List<OptionalInt> slots(String list, int hosts) {
        if (list.isEmpty()) {
            return Collections.nCopies(hosts, OptionalInt.empty());
        }
        List<OptionalInt> slots = new ArrayList<>();
        for (String text : list.split(",", -1)) {
            Matcher repeat = REPEAT.matcher(text);
            if (!repeat.matches()) {
                throw new HostfileException(TASKS, MachineName.show(text) + " is not a count such as 4 or 4(x2)");
            }
            int times = repeat.group(2) == null ? 1 : Integer.parseInt(repeat.group(2));
            slots.addAll(Collections.nCopies(times, OptionalInt.of(Integer.parseInt(repeat.group(1)))));
        }
        if (slots.size() != hosts) {
            throw new HostfileException(TASKS, "it is for " + slots.size() + " hosts, but " + NODES + " has " + hosts);
        }
        return slots;
    }
}
