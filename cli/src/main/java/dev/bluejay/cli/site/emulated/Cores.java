package dev.bluejay.cli.site.emulated;

import static dev.bluejay.cli.shell.LaunchException.attempt;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some of this machine's cores, by number. */
record Cores(List<Integer> numbers) {
    /** Those that this process may run on, the threads of one physical core together so that halving keeps them so. */
    static Cores allowed() {
        String status = attempt("learn which cores may be used", () -> Files.readString(Path.of("/proc/self/status")));
        Cores listed = parse(status.replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1"));
        Map<Integer, List<Integer>> bySibling = listed.numbers.stream()
                .collect(Collectors.groupingBy(Cores::firstSibling, TreeMap::new, Collectors.toList()));
        return new Cores(bySibling.values().stream().flatMap(List::stream).toList());
    }

    private static int firstSibling(int core) {
        try {
            Path siblings = Path.of("/sys/devices/system/cpu/cpu" + core + "/topology/thread_siblings_list");
            return parse(Files.readString(siblings).strip()).numbers.getFirst();
        } catch (IOException _) {
            return core;
        }
    }

    /** Reads the kernel's form, such as {@code 0-3,8}. */
    static Cores parse(String list) {
        return new Cores(Stream.of(list.split(",", -1))
                .map(range ->
                        Stream.of(range.split("-", -1)).map(Integer::valueOf).toList())
                .flatMap(ends ->
                        IntStream.rangeClosed(ends.getFirst(), ends.getLast()).boxed())
                .toList());
    }

    /** A single core is in both halves. */
    Cores lowerHalf() {
        return new Cores(numbers.subList(0, Math.ceilDiv(numbers.size(), 2)));
    }

    Cores upperHalf() {
        return numbers.size() == 1
                ? this
                : new Cores(numbers.subList(lowerHalf().numbers.size(), numbers.size()));
    }

    String describe() {
        return (numbers.size() == 1 ? "core " : "cores ") + this;
    }

    @Override
    public String toString() {
        return numbers.stream().map(String::valueOf).collect(joining(","));
    }
}
