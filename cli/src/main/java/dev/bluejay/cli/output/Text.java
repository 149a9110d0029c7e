package dev.bluejay.cli.output;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** Words and numbers for a terminal. */
public final class Text {
    public static final int MAX_COLUMNS = 110;

    private Text() {}

    /** Appends the words, in lines that fit. */
    public static void paragraph(StringBuilder text, String words) {
        int space = words.length() > MAX_COLUMNS ? words.lastIndexOf(' ', MAX_COLUMNS) : -1;
        int end = space > 0 ? space : Math.min(words.length(), MAX_COLUMNS);
        text.append(words, 0, end).append('\n');
        if (end < words.length()) {
            paragraph(text, words.substring(end).strip());
        }
    }

    /** Three significant digits. */
    public static String time(double us) {
        double magnitude = Math.abs(us);
        if (magnitude < 9.995) {
            return String.format(Locale.ROOT, "%.2f us", us);
        }
        int shift = magnitude < 999.5 ? 0 : magnitude < 999_500 ? 3 : 6;
        BigDecimal scaled = BigDecimal.valueOf(us).round(new MathContext(3)).movePointLeft(shift);
        int decimals = Math.max(0, 3 - (scaled.precision() - scaled.scale()));
        return String.format(
                Locale.ROOT,
                "%." + decimals + "f %s",
                scaled,
                List.of("us", "ms", " s").get(shift / 3));
    }
}
