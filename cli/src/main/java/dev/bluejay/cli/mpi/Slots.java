package dev.bluejay.cli.mpi;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** How many processes a machine takes. */
public record Slots(String machine, int count) {
    static String join(List<Slots> all, String separator) {
        return all.stream().map(slots -> slots.machine + ":" + slots.count).collect(joining(separator));
    }
}
