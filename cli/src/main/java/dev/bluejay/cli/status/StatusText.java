package dev.bluejay.cli.status;

import dev.bluejay.cli.units.ByteSize;
import dev.bluejay.protocol.Operation;
import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.status.WaitReport;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The status as a table with a row for each server, and a line for each thing that is waited for. */
public final class StatusText {
    private static final double MIB = 1 << 20;

    private static final List<String> HEADINGS = List.of(
            "server",
            "machine",
            "sessions",
            "gathering",
            "ready",
            "running",
            "done",
            "failed",
            "staging",
            "jobs/s",
            "read MiB/s",
            "write MiB/s",
            "direct",
            "staged");

    private StatusText() {}

    public static String render(Status status) {
        StringBuilder text = new StringBuilder(
                "run " + status.run().pid() + ": " + status.run().command() + "\n");
        if (status.now().getSnapshotsCount() == 0) {
            return text
                    + "no server answers: they are starting or stopping, or the one that asks the others is stopped or stuck\n";
        }
        List<String> collectives = collectivesToShow(status);
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.concat(HEADINGS.stream(), collectives.stream()).toList());
        status.now().getSnapshotsList().forEach(state -> rows.add(row(status, state, collectives)));
        appendTable(text, rows);
        BitSet silent = status.silentServers();
        if (!silent.isEmpty()) {
            text.append(WaitReport.list("server", silent))
                    .append(silent.cardinality() == 1 ? " does" : " do")
                    .append(" not answer\n");
        }
        WaitReport.findIn(status.now())
                .forEach(wait -> text.append(wait.describe()).append('\n'));
        return text.toString();
    }

    /** Those that have been done, unless all were alltoalls. */
    private static List<String> collectivesToShow(Status status) {
        List<String> done = Stream.of(Operation.Kind.values())
                .map(JobRecord::collective)
                .filter(name -> status.now().getSnapshotsList().stream()
                        .anyMatch(state -> state.getCounts().getDoneByCollectiveOrDefault(name, 0) > 0))
                .toList();
        return done.equals(List.of(JobRecord.collective(Operation.Kind.ALLTOALL))) ? List.of() : done;
    }

    private static List<String> row(Status status, Snapshot state, List<String> collectives) {
        Counts counts = state.getCounts();
        Stream<Object> cells = Stream.of(
                state.getServer(),
                state.getMachine(),
                state.getSessionsCount(),
                counts.getGathering(),
                counts.getReady(),
                counts.getRunning(),
                counts.getDone(),
                counts.getFailed(),
                100 * state.getBusyBytes() / state.getStagingBytes() + "% of "
                        + ByteSize.format(state.getStagingBytes()),
                decimal(status.perSecond(state, Counts::getDone)),
                decimal(status.perSecond(state, Counts::getReadBytes) / MIB),
                decimal(status.perSecond(state, Counts::getWrittenBytes) / MIB),
                counts.getDoneDirect(),
                counts.getDone() - counts.getDoneDirect());
        return Stream.concat(cells, collectives.stream().map(JobRecord.doneByCollective(counts)::get))
                .map(String::valueOf)
                .toList();
    }

    private static String decimal(double number) {
        return String.format(Locale.ROOT, "%.1f", number);
    }

    private static void appendTable(StringBuilder text, List<List<String>> rows) {
        int[] widths = new int[rows.getFirst().size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length() + (column == 0 ? 0 : 2));
            }
        }
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                text.repeat(' ', widths[column] - row.get(column).length()).append(row.get(column));
            }
            text.append('\n');
        }
    }
}
