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
    private static final int MOST_BRACKETS = 16;

    private static final Pattern BRACKETS = Pattern.compile("\\[([^\\[\\]]*+)]");
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,9})(?:-([0-9]{1,9}))?");
    private static final Pattern REPEAT = Pattern.compile("([0-9]{1,5})(?:\\(x([0-9]{1,9})\\))?");

    private Slurm() {}

    /** Returns none outside an allocation. */
    public static List<Host> hosts(Map<String, String> environment) {
        String list = environment.getOrDefault(NODES, environment.getOrDefault("SLURM_NODELIST", ""));
        if (list.isEmpty()) {
            return List.of();
        }
        List<String> names = new ArrayList<>();
        for (String item : splitOutsideBrackets(list)) {
            expand(item).forEach(name -> names.add(MachineName.check(name, NODES)));
            MachineName.checkCount(names.size(), NODES);
        }
        List<OptionalInt> slots = slots(environment.getOrDefault(TASKS, ""), names.size());
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Host(names.get(i), slots.get(i), NODES))
                .toList();
    }

    private static List<String> splitOutsideBrackets(String list) {
        List<String> items = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (int i = 0; i < list.length(); i++) {
            switch (list.charAt(i)) {
                case '[' -> depth++;
                case ']' -> depth--;
                case ',' -> {
                    if (depth == 0) {
                        items.add(list.substring(start, i));
                        start = i + 1;
                    }
                }
                default -> {}
            }
            if (depth > 1) {
                throw new HostfileException(NODES, "its brackets are nested, and the limit is one level");
            }
        }
        if (start < list.length()) {
            items.add(list.substring(start));
        }
        return items;
    }

    /** Expands an item such as {@code rack[1-2]n[08-10,12]}. */
    private static List<String> expand(String item) {
        List<String> names = List.of("");
        Matcher brackets = BRACKETS.matcher(item);
        int end = 0;
        for (int count = 1; brackets.find(); count++) {
            if (count > MOST_BRACKETS) {
                throw new HostfileException(
                        NODES, "a name has more than the limit of " + MOST_BRACKETS + " pairs of brackets");
            }
            names = combine(names, item.substring(end, brackets.start()), numbers(brackets.group(1)));
            end = brackets.end();
        }
        return combine(names, item.substring(end), List.of(""));
    }

    private static List<String> combine(List<String> heads, String middle, List<String> tails) {
        MachineName.checkCount((long) heads.size() * tails.size(), NODES);
        MachineName.checkLength(heads.getFirst() + middle, NODES);
        return heads.stream()
                .flatMap(head -> tails.stream().map(tail -> head + middle + tail))
                .toList();
    }

    /** Expands ranges such as {@code 08-10,12}. */
    private static List<String> numbers(String ranges) {
        List<String> numbers = new ArrayList<>();
        for (String text : ranges.split(",", -1)) {
            Matcher range = RANGE.matcher(text);
            if (!range.matches() || lastOf(range) < Integer.parseInt(range.group(1))) {
                throw new HostfileException(NODES, MachineName.show(text) + " is not a range such as 01-16");
            }
            int first = Integer.parseInt(range.group(1));
            MachineName.checkCount(numbers.size() + lastOf(range) - first + 1L, NODES);
            IntStream.rangeClosed(first, lastOf(range))
                    .mapToObj(Integer::toString)
                    .map(digits -> "0".repeat(Math.max(0, range.group(1).length() - digits.length())) + digits)
                    .forEach(numbers::add);
        }
        return numbers;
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
                throw new HostfileException(
                        TASKS, MachineName.show(text) + " is not a count up to 99999, such as 4 or 4(x2)");
            }
            int times = repeat.group(2) == null ? 1 : Integer.parseInt(repeat.group(2));
            MachineName.checkCount((long) slots.size() + times, TASKS);
            slots.addAll(Collections.nCopies(times, OptionalInt.of(Integer.parseInt(repeat.group(1)))));
        }
        if (slots.size() != hosts) {
            throw new HostfileException(TASKS, "it is for " + slots.size() + " hosts, but " + NODES + " has " + hosts);
        }
        return slots;
    }
}
