package dev.bluejay.cli.bench;

import dev.bluejay.cli.output.Svg;
import dev.bluejay.cli.output.Svg.Anchor;
import dev.bluejay.cli.units.ByteSize;
import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** The report as an SVG chart: pure ratio and speed-up against block size, side by side. */
final class Chart {
    private static final int WIDTH = 960;
    private static final int HEIGHT = 470;
    private static final int TOP = 100;
    private static final int BOTTOM = 370;
    private static final int LEFT_MARGIN = 55;
    private static final int RIGHT_MARGIN = 25;
    private static final int INSET = 28;
    private static final int LABEL_WIDTH = 48;
    private static final int LEGEND_Y = 432;
    private static final int LEGEND_ENTRY_WIDTH = 160;
    private static final double HEADROOM = 1.05;
    private static final String GRID_COLOUR = "#e3e3e3";

    /** In the heading, %s stands for the hosts' MPI. */
    private record Quantity(Figure figure, String heading) {}

    private static final List<Quantity> QUANTITIES = List.of(
            new Quantity(Figure.PURE_RATIO, "Pure time over %s's (lower is better)"),
            new Quantity(Figure.SPEED_UP, "Speed-up with fixed work (higher is better)"));

    private final Svg svg;
    private final String mpi;
    private final List<Row> rows;
    private final List<Long> blockSizes;
    private final List<Variant> compared;

    private Chart(Report report) {
        svg = new Svg(WIDTH, HEIGHT, report.title());
        mpi = report.mpi();
        rows = report.rowsOfOneCall().stream()
                .filter(row -> !row.variant().isBaseline())
                // Its ratio is not to MPI's own, as the axes say.
                .filter(row -> row.variant() != Variant.BLUEJAY_ONE_LANE)
                .toList();
        blockSizes = rows.stream().map(Row::blockBytes).distinct().toList();
        compared = rows.stream().map(Row::variant).distinct().toList();
    }

    static String render(Report report) {
        return new Chart(report).draw(report);
    }

    private String draw(Report report) {
        svg.text(WIDTH / 2.0, 28, Anchor.MIDDLE, 17, report.title());
        svg.text(WIDTH / 2.0, 50, Anchor.MIDDLE, 13, report.placement());
        List<Quantity> measured = QUANTITIES.stream()
                .filter(quantity -> rows.getFirst().figure(quantity.figure()).isPresent())
                .toList();
        double width = (double) WIDTH / measured.size();
        for (int i = 0; i < measured.size(); i++) {
            new Panel(measured.get(i), i * width + LEFT_MARGIN, (i + 1) * width - RIGHT_MARGIN).draw();
        }
        drawLegend();
        return svg.finish();
    }

    private void drawLegend() {
        int entries = compared.size() + 1;
        double entryWidth = Math.min(LEGEND_ENTRY_WIDTH, (WIDTH - INSET) / (double) entries);
        double x = (WIDTH - entries * entryWidth) / 2 + INSET;
        drawLegendEntry(x, Variant.OPEN_MPI);
        for (Variant variant : compared) {
            x += entryWidth;
            drawLegendEntry(x, variant);
        }
        String key = "Dots are medians, filled where the calls were offloaded. Bars are interquartile ranges.";
        svg.text(WIDTH / 2.0, LEGEND_Y + 25, Anchor.MIDDLE, 11, key);
    }

    private void drawLegendEntry(double x, Variant variant) {
        svg.line(x, LEGEND_Y, x + 24, LEGEND_Y, colour(variant), 2);
        svg.text(x + 30, LEGEND_Y + 4, Anchor.START, 13, variant.label(mpi));
    }

    /** These stay apart for colour-blind readers. */
    private static String colour(Variant variant) {
        return switch (variant) {
            case OPEN_MPI, OPEN_MPI_CHAIN, OPEN_MPI_AGAIN, OPEN_MPI_CHAIN_AGAIN, OPEN_MPI_JAVA -> "#555555";
            case PROGRESS_THREAD -> "#e69f00";
            case BLUEJAY, BLUEJAY_ONE_LANE -> "#0060b0";
            case BLUEJAY_PERSISTENT -> "#d55e00";
            case BLUEJAY_STAGED -> "#cc79a7";
            case BLUEJAY_DIRECT -> "#009e73";
            case BLUEJAY_JAVA -> "#6cc0ee";
        };
    }

    private final class Panel {
        private final Quantity quantity;
        private final double left;
        private final double right;
        private final Axis axis;

        Panel(Quantity quantity, double left, double right) {
            this.quantity = quantity;
            this.left = left;
            this.right = right;
            DoubleSummaryStatistics medians =
                    rows.stream().mapToDouble(row -> quartiles(row).median()).summaryStatistics();
            axis = quantity.figure() == Figure.PURE_RATIO
                    ? Axis.logarithmic(medians.getMin(), medians.getMax())
                    : Axis.linear(HEADROOM * medians.getMax());
        }

        void draw() {
            svg.text(
                    (left + right) / 2,
                    TOP - 14,
                    Anchor.MIDDLE,
                    14,
                    quantity.heading().replace("%s", mpi));
            for (BigDecimal tick : axis.ticks()) {
                double y = y(tick.doubleValue());
                svg.line(left, y, right, y, GRID_COLOUR, 1);
                svg.text(left - 8, y + 4, Anchor.END, 12, tick.toPlainString());
            }
            drawBlockSizes();
            svg.line(left, y(1), right, y(1), colour(Variant.OPEN_MPI), 2);
            compared.forEach(this::drawSeries);
        }

        private void drawBlockSizes() {
            double freeFromX = 0;
            for (long blockBytes : blockSizes) {
                double x = x(blockBytes);
                svg.line(x, TOP, x, BOTTOM, GRID_COLOUR, 1);
                if (x >= freeFromX) {
                    svg.text(x, BOTTOM + 18, Anchor.MIDDLE, 12, ByteSize.format(blockBytes));
                    freeFromX = x + LABEL_WIDTH;
                }
            }
            svg.text((left + right) / 2, BOTTOM + 38, Anchor.MIDDLE, 12, "block size");
        }

        private void drawSeries(Variant variant) {
            String colour = colour(variant);
            List<Row> series =
                    rows.stream().filter(row -> row.variant() == variant).toList();
            for (int i = 0; i < series.size(); i++) {
                Row row = series.get(i);
                Quartiles quartiles = quartiles(row);
                double x = x(row.blockBytes());
                if (i + 1 < series.size()) {
                    Row next = series.get(i + 1);
                    svg.line(
                            x,
                            y(quartiles.median()),
                            x(next.blockBytes()),
                            y(quartiles(next).median()),
                            colour,
                            2);
                }
                svg.line(x, y(quartiles.q1()), x, y(quartiles.q3()), colour, 1.5);
                svg.dot(x, y(quartiles.median()), colour, row.offloaded());
            }
        }

        private Quartiles quartiles(Row row) {
            return row.figure(quantity.figure()).orElseThrow();
        }

        /** On a logarithmic scale. */
        private double x(long blockBytes) {
            double range = Math.log((double) blockSizes.getLast() / blockSizes.getFirst());
            double position = range == 0 ? 0.5 : Math.log((double) blockBytes / blockSizes.getFirst()) / range;
            return left + INSET + position * (right - left - 2 * INSET);
        }

        private double y(double value) {
            return BOTTOM - axis.position(value) * (BOTTOM - TOP);
        }
    }
}
