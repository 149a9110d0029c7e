package dev.bluejay.cli.doctor;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The result of one check. Unless all is well, the text ends with the remedy. */
public record Finding(Verdict verdict, String subject, String text) {
    /** How bad it is. */
    public enum Verdict {
        OK,
        /** Offload works, but not as well as it could. */
        WARN,
        FAIL
    }

    private static final Pattern LINE = Pattern.compile("  (OK|WARN|FAIL) +([^:]+): (.*)");

    public Finding {
        text = text.strip().replaceAll("\\p{Cc}", " ");
    }

    static Finding ok(String subject, String text) {
        return new Finding(Verdict.OK, subject, text);
    }

    static Finding warn(String subject, String text) {
        return new Finding(Verdict.WARN, subject, text);
    }

    static Finding fail(String subject, String text) {
        return new Finding(Verdict.FAIL, subject, text);
    }

    /** Reads what {@link #toString} writes, which is also how other machines report. */
    static Optional<Finding> parse(String line) {
        Matcher parts = LINE.matcher(line);
        return parts.matches()
                ? Optional.of(new Finding(Verdict.valueOf(parts.group(1)), parts.group(2), parts.group(3)))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "  %-4s %s: %s", verdict, subject, text);
    }
}
