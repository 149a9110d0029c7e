package dev.bluejay.cli.profile;

import dev.bluejay.cli.output.Svg;
import dev.bluejay.cli.output.Svg.Anchor;
import java.util.List;

/** A profile as an SVG chart: a bar of exposed time for the whole run, and one for each of the first rows. */
final class ProfileChart {
    private static final int MOST_ROWS = 12;
    private static final int WIDTH = 960;
    private static final int TOP = 80;
    private static final int LEFT = 400;
    private static final int RUN_WIDTH = 440;
    private static final int ROW_HEIGHT = 40;
    private static final int BAR_HEIGHT = 24;
    private static final int MOST_SITE_LETTERS = 64;
    private static final String HIDEABLE = "#0072b2";
    private static final String EXPOSED = "#e69f00";
    private static final String REST = "#e3e3e3";

    private final Profile profile;
    private final List<Row> rows;
    private final Svg svg;

    private ProfileChart(Profile profile) {
        this.profile = profile;
        rows = profile.rows().stream().limit(MOST_ROWS).toList();
        svg = new Svg(WIDTH, TOP + (rows.size() + 2) * ROW_HEIGHT + 10, profile.title());
    }

    static String render(Profile profile) {
        return new ProfileChart(profile).draw();
    }

    private String draw() {
        svg.text(WIDTH / 2.0, 28, Anchor.MIDDLE, 17, profile.title());
        svg.text(WIDTH / 2.0, 52, Anchor.MIDDLE, 13, profile.verdict());
        int y = TOP;
        drawBar(y, "All " + profile.subject() + " calls", "a rank's mean", profile.exposedNs(), profile.hideableNs());
        for (Row row : rows) {
            y += ROW_HEIGHT;
            String label = row.call() + " on " + row.members() + " ranks, blocks of " + row.describeBlocks();
            drawBar(y, label, shorten(row.site()), row.exposedNs(), row.hideableNs());
        }
        y += ROW_HEIGHT + 10;
        drawKey(170, y, HIDEABLE, "exposed, and work could hide it");
        drawKey(410, y, EXPOSED, "exposed, with no work to hide it");
        drawKey(650, y, REST, "the rest of the run");
        return svg.finish();
    }

    private void drawBar(int y, String label, String detail, long exposedNs, long hideableNs) {
        svg.text(LEFT - 10, y + 10, Anchor.END, 13, label);
        svg.text(LEFT - 10, y + 24, Anchor.END, 10, detail);
        svg.bar(LEFT, y, RUN_WIDTH, BAR_HEIGHT, REST);
        svg.bar(LEFT, y, widthOf(exposedNs), BAR_HEIGHT, EXPOSED);
        svg.bar(LEFT, y, widthOf(hideableNs), BAR_HEIGHT, HIDEABLE);
        String shares =
                Profile.percent(hideableNs, profile.runNs()) + " of " + Profile.percent(exposedNs, profile.runNs());
        svg.text(LEFT + RUN_WIDTH + 8, y + 16, Anchor.START, 12, shares);
    }

    private void drawKey(int x, int y, String colour, String meaning) {
        svg.bar(x, y, 12, 12, colour);
        svg.text(x + 18, y + 11, Anchor.START, 12, meaning);
    }

    /** Threads that wait side by side can be exposed for longer than the run. */
    private double widthOf(long ns) {
        return RUN_WIDTH * Math.min(1, (double) ns / profile.runNs());
    }

    private static String shorten(String site) {
        int extra = site.codePointCount(0, site.length()) - MOST_SITE_LETTERS;
        return extra > 0 ? "..." + site.substring(site.offsetByCodePoints(0, extra)) : site;
    }
}
