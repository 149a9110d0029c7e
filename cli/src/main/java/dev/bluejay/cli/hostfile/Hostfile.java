package dev.bluejay.cli.hostfile;

import static java.util.stream.Collectors.groupingBy;

import dev.bluejay.protocol.Limits;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads Open MPI's hostfiles, and those of MPICH and PBS: {@code HOST slots=4}, {@code HOST:4}, or a line a slot. */
public final class Hostfile {
    private static final Set<Line.Key> KEYS = EnumSet.complementOf(EnumSet.of(Line.Key.ADDRESS));
    private static final Pattern COUNT = Pattern.compile("[0-9]{1,5}");

    private Hostfile() {}

    /** Returns each host once, in the order of their first lines. */
    public static List<Host> read(Path file) {
        Map<String, Host> asWritten = new LinkedHashMap<>();
        Line.readEach(file, KEYS, line -> {
            Host host = parse(line);
            asWritten.merge(host.name(), host, Hostfile::addUp);
            MachineName.checkCount(asWritten.size(), line.origin());
        });
        Map<String, List<Host>> byShortName =
                asWritten.values().stream().collect(groupingBy(host -> MachineName.shortOf(host.name())));
        Map<String, Host> hosts = new LinkedHashMap<>();
        for (Host host : asWritten.values()) {
            hosts.merge(fullName(host, byShortName.getOrDefault(host.name(), List.of())), host, Hostfile::addUp);
        }
        return List.copyOf(hosts.values());
    }

    private static Host parse(Line line) {
        if (line.names().size() != 1) {
            throw line.mistake("a line must name one host, as in 'node1 slots=4'");
        }
        String written = line.names().getFirst();
        int at = written.indexOf('@');
        Login login = Login.parse(line, at < 0 ? null : written.substring(0, at));
        String word = written.substring(at + 1);
        String[] nameAndSlots = Address.isIpv6(word) ? new String[] {word} : word.split(":", 2);
        String name = MachineName.check(nameAndSlots[0], line.origin());
        if (nameAndSlots.length > 1 && line.settings().containsKey(Line.Key.SLOTS)) {
            throw line.mistake("slots is given twice");
        }
        OptionalInt slots = Stream.of(
                        nameAndSlots.length > 1
                                ? nameAndSlots[1]
                                : line.settings().get(Line.Key.SLOTS),
                        line.settings().get(Line.Key.MAX_SLOTS))
                .filter(Objects::nonNull)
                .mapToInt(text -> count(text, line))
                .min();
        return new Host(name, slots, line.origin(), login);
    }

    private static int count(String text, Line line) {
        if (!COUNT.matcher(text).matches()) {
            throw line.mistake(MachineName.show(text) + " is not a number of slots from 0 to 99999");
        }
        return Integer.parseInt(text);
    }

    /** A short name stands for the one full name of the file that begins with it, if there is one. */
    private static String fullName(Host host, List<Host> namesakes) {
        List<Host> full =
                namesakes.stream().filter(other -> !other.equals(host)).toList();
        if (full.size() > 1) {
            throw new HostfileException(
                    host.origin(),
                    host.name() + " could be " + full.get(0).describe() + " or "
                            + full.get(1).describe() + "; write it in full");
        }
        return (full.isEmpty() ? host : full.getFirst()).name();
    }

    /** No run could fill more slots than it has ranks. */
    private static Host addUp(Host first, Host again) {
        int slots = Math.min(first.slotsOrOne() + again.slotsOrOne(), Limits.RANKS);
        return new Host(
                first.name(),
                OptionalInt.of(slots),
                first.origin(),
                first.login().overriddenBy(again.login()));
    }
}
