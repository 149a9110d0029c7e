package dev.bluejay.cli.run;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The lines of the files that ranks leave as they exit, such as {@code 4 below threshold} or {@code direct 2}. */
record Counts(List<String> lines) {
    /** Those that begin so, without that beginning. */
    Counts after(String prefix) {
        return new Counts(lines.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList());
    }

    /** The sums of the numbers that begin lines, by the text that follows. */
    Map<String, Long> byText() {
        return addUp(Pattern.compile("([1-9][0-9]{0,17}) (.+)"));
    }

    /** The sum of the lines that are only a number. */
    long sum() {
        return addUp(Pattern.compile("([1-9][0-9]{0,17})()")).getOrDefault("", 0L);
    }

    private Map<String, Long> addUp(Pattern countAndText) {
        Map<String, Long> sums = new TreeMap<>();
        lines.stream()
                .map(countAndText::matcher)
                .filter(Matcher::matches)
                .forEach(line -> sums.merge(line.group(2), Long.valueOf(line.group(1)), Long::sum));
        return sums;
    }
}
