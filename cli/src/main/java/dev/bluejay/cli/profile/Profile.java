package dev.bluejay.cli.profile;

import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.bluejay.cli.output.Text;
import dev.bluejay.cli.run.Collective;
import dev.bluejay.cli.units.Plural;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A run's profile. Times are means over the ranks that left one.
 *
 * @param rows the most exposed first
 */
public record Profile(
        int ranks,
        int profiledRanks,
        long runNs,
        long exposedNs,
        long hideableNs,
        List<String> advice,
        List<Row> rows) {
    private record Key(String call, int members, int sizeClass, CallSite site) {}

    /** Each look-up starts a process or three. */
    private static final int MOST_NAMED_SITES = 64;

    /** There is at least one rank. */
    public static Profile of(List<RankProfile> ranks) {
        int count = ranks.size();
        long runNs = ranks.stream().mapToLong(RankProfile::runNs).sum() / count;
        Tally total = ranks.stream().map(rank -> rank.total(_ -> true)).reduce(Tally.NONE, Tally::plus);
        List<Row> rows = rowsOf(ranks);
        return new Profile(
                ranks.getFirst().ranks(),
                count,
                runNs,
                total.exposedNs() / count,
                total.hideableNs() / count,
                new Advice(ranks, rows, runNs).sentences(),
                rows);
    }

    /** The most that offload could save, as a share of the run. */
    @JsonProperty
    double mostSaved() {
        return Math.round(1e4 * hideableNs / runNs) / 1e4;
    }

    String title() {
        String missing = profiledRanks < ranks ? " (no profile from " + (ranks - profiledRanks) + ")" : "";
        return capitalize(subject()) + " calls of " + Plural.count(ranks, "rank") + missing + ", in " + time(runNs)
                + " from MPI_Init to MPI_Finalize";
    }

    String verdict() {
        if (rows.isEmpty()) {
            return "The program made no alltoall call, and no non-blocking or persistent broadcast or allgather, so offload has nothing to save.";
        }
        return capitalize(subject()) + "s take " + percent(exposedNs, runNs)
                + " of the run. Offload could save at most " + percent(hideableNs, runNs) + " of the run ("
                + time(hideableNs) + ").";
    }

    /** The one collective that was called, or else the word for all. */
    String subject() {
        List<Collective> called = rows.stream().map(Row::collective).distinct().toList();
        return called.size() == 1 ? called.getFirst().label() : "collective";
    }

    private static String capitalize(String word) {
        return Character.toUpperCase(word.charAt(0)) + word.substring(1);
    }

    static String time(long ns) {
        return Text.time(ns / 1e3).replace("  ", " ");
    }

    static String percent(long part, long whole) {
        return String.format(Locale.ROOT, "%.1f%%", 100.0 * part / whole);
    }

    private static List<Row> rowsOf(List<RankProfile> ranks) {
        Map<Key, Tally> tallies = new LinkedHashMap<>();
        ranks.stream().flatMap(rank -> rank.entries().stream()).forEach(entry -> {
            int sizeClass = Long.numberOfLeadingZeros(entry.tally().mostBlockBytes());
            tallies.merge(new Key(entry.call(), entry.members(), sizeClass, entry.site()), entry.tally(), Tally::plus);
        });
        List<Map.Entry<Key, Tally>> sorted = new ArrayList<>(tallies.entrySet());
        sorted.sort(comparingLong(entry -> -entry.getValue().exposedNs()));
        Map<CallSite, String> names = new HashMap<>();
        List<Row> rows = new ArrayList<>();
        for (Map.Entry<Key, Tally> entry : sorted) {
            boolean looksUp = names.size() < MOST_NAMED_SITES;
            String site =
                    names.computeIfAbsent(entry.getKey().site(), looksUp ? CallSite::describe : CallSite::address);
            rows.add(rowOf(entry.getKey(), site, entry.getValue(), ranks.size()));
        }
        return rows;
    }

    private static Row rowOf(Key key, String site, Tally tally, int ranks) {
        return new Row(
                key.call(),
                key.members(),
                tally.leastBlockBytes(),
                tally.mostBlockBytes(),
                site,
                tally.calls(),
                tally.bytes(),
                tally.exposedNs() / ranks,
                tally.workNs() / ranks,
                tally.hideableNs() / ranks);
    }
}
