package dev.bluejay.cli.status;

import dev.bluejay.cli.units.ByteSize;
import dev.bluejay.server.observe.Survey;
import dev.bluejay.server.observe.status.Ranks;
import dev.bluejay.server.observe.status.Snapshot;
import dev.bluejay.server.observe.status.Snapshot.Counts;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The status as a table with a row for each server, and a line for each thing that is waited for. */
final class StatusText {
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
            "write MiB/s");

    private StatusText() {}

    static String render(Status status) {
        StringBuilder text = new StringBuilder(
                "run " + status.run().pid() + ": " + status.run().command() + "\n");
        if (status.answers().isEmpty()) {
            return text
                    + "no server answers: they are starting or stopping, or the one that asks the others is stopped or stuck\n";
        }
        List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
        status.answers().forEach(answer -> rows.add(row(status, answer)));
        appendTable(text, rows);
        BitSet silent = new BitSet();
        status.silentServers().forEach(silent::set);
        if (!silent.isEmpty()) {
            text.append(Ranks.describe("server", silent))
                    .append(silent.cardinality() == 1 ? " does" : " do")
                    .append(" not answer\n");
        }
        Holdup.findIn(status.now())
                .forEach(holdup -> text.append(holdup.describe()).append('\n'));
        return text.toString();
    }

    private static List<String> row(Status status, Survey.Answer answer) {
        Snapshot state = answer.snapshot();
        Counts counts = state.counts();
        return Stream.<Object>of(
                        state.server(),
                        answer.machine(),
                        state.sessions().size(),
                        counts.gathering(),
                        counts.ready(),
                        counts.running(),
                        counts.done(),
                        counts.failed(),
                        100 * state.busyBytes() / state.stagingBytes() + "% of "
                                + ByteSize.format(state.stagingBytes()),
                        decimal(status.perSecond(state, Counts::done)),
                        decimal(status.perSecond(state, Counts::readBytes) / MIB),
                        decimal(status.perSecond(state, Counts::writtenBytes) / MIB))
                .map(String::valueOf)
                .toList();
    }

    private static String decimal(double number) {
        return String.format(Locale.ROOT, "%.1f", number);
    }

    private static void appendTable(StringBuilder text, List<List<String>> rows) {
        int[] widths = new int[HEADINGS.size()];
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
