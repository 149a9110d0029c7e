package dev.bluejay.cli.profile;

import static dev.bluejay.cli.profile.Profile.time;

import dev.bluejay.cli.output.Text;
import dev.bluejay.cli.units.ByteSize;
import dev.bluejay.cli.units.Plural;
import java.util.List;

/** A profile for a terminal. */
final class ProfileTable {
    private static final int MOST_ROWS = 20;
    private static final int CALL_WIDTH = 14;
    private static final String AFTER_CALL = " %5s %11s %8s %9s %8s %8s %8s  %s\n";
    private static final String KEY = """
              calls, bytes  of all ranks together; the times are a rank's mean
              exposed       in the posts, tests and waits
              work          between each post and its wait, outside these calls
              hideable      the exposed time that this work could hide
            """;

    private ProfileTable() {}

    static String render(Profile profile) {
        StringBuilder text = new StringBuilder(profile.title()).append("\n\n");
        if (!profile.rows().isEmpty()) {
            appendRows(text, profile.rows());
        }
        Text.paragraph(text, profile.verdict());
        profile.advice().forEach(sentence -> Text.paragraph(text, sentence));
        return text.toString();
    }

    private static void appendRows(StringBuilder text, List<Row> rows) {
        int callWidth = rows.stream()
                .limit(MOST_ROWS)
                .mapToInt(row -> row.call().length())
                .reduce(CALL_WIDTH, Math::max);
        String line = "%-" + callWidth + "s" + AFTER_CALL;
        text.append(line.formatted("call", "ranks", "block", "calls", "bytes", "exposed", "work", "hideable", "site"));
        rows.stream()
                .limit(MOST_ROWS)
                .forEach(row -> text.append(line.formatted(
                        row.call(),
                        row.members(),
                        row.describeBlocks(),
                        row.calls(),
                        ByteSize.round(row.bytes()),
                        time(row.exposedNs()),
                        row.habit() == Row.Habit.BLOCKS ? "-" : time(row.workNs()),
                        row.habit() == Row.Habit.BLOCKS ? "-" : time(row.hideableNs()),
                        row.site())));
        if (rows.size() > MOST_ROWS) {
            text.append("and ")
                    .append(Plural.count(rows.size() - MOST_ROWS, "more row"))
                    .append(", which --json gives\n");
        }
        text.append('\n').append(KEY);
        if (rows.stream().anyMatch(Row::persistent)) {
            text.append("  *_init        its calls are the starts, and its site is where the request was made\n");
        }
        text.append('\n');
    }
}
