package dev.bluejay.cli.hostfile;

import static java.util.stream.Collectors.groupingBy;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Reads Open MPI's hostfiles, and those of MPICH and PBS: {@code HOST slots=4}, {@code HOST:4}, or a line a slot. */
public final class Hostfile {
    private static final List<String> KEYS = List.of("slots", "max_slots");

    private Hostfile() {}

    /** Returns each host once, in the order of their first lines. */
    public static List<Host> read(Path file) {
        List<Host> lines =
                Line.readAll(file, KEYS).stream().map(Hostfile::parse).toList();
        Map<String, List<Host>> byShortName =
                lines.stream().collect(groupingBy(host -> MachineName.shortOf(host.name())));
        Map<String, Host> hosts = new LinkedHashMap<>();
        for (Host line : lines) {
            hosts.merge(fullName(line, byShortName.getOrDefault(line.name(), List.of())), line, Hostfile::addUp);
        }
        return List.copyOf(hosts.values());
    }

    private static Host parse(Line line) {
        if (line.names().size() != 1) {
            throw line.mistake("a line must name one host, as in 'node1 slots=4'");
        }
        String[] nameAndSlots = line.names().getFirst().split(":", 2);
        if (nameAndSlots[0].contains("@")) {
            throw line.mistake("the program runs as one user on all hosts; name another with --ssh 'ssh -l USER'");
        }
        String name = MachineName.check(nameAndSlots[0], line.origin());
        if (nameAndSlots.length > 1 && line.settings().containsKey("slots")) {
            throw line.mistake("slots is given twice");
        }
        List<Integer> counts = Stream.of(
                        nameAndSlots.length > 1
                                ? nameAndSlots[1]
                                : line.settings().get("slots"),
                        line.settings().get("max_slots"))
                .filter(Objects::nonNull)
                .map(text -> count(text, line))
                .toList();
        return new Host(name, counts.stream().mapToInt(Integer::intValue).min(), line.origin());
    }

    private static int count(String text, Line line) {
        if (!text.matches("[0-9]{1,5}")) {
            throw line.mistake(MachineName.show(text) + " is not a number of slots from 0 to 99999");
        }
        return Integer.parseInt(text);
    }

    /** A short name stands for the one full name of the file that begins with it, if there is one. */
    private static String fullName(Host host, List<Host> namesakes) {
        Host full = host;
        for (Host other : namesakes) {
            if (other.name().equals(host.name()) || other.name().equals(full.name())) {
                continue;
            }
            if (!full.name().equals(host.name())) {
                throw new HostfileException(
                        host.origin(),
                        host.name() + " could be " + full.describe() + " or " + other.describe()
                                + "; write it in full");
            }
            full = other;
        }
        return full.name();
    }

    private static Host addUp(Host first, Host again) {
        return new Host(first.name(), OptionalInt.of(first.slotsOrOne() + again.slotsOrOne()), first.origin());
    }
}
