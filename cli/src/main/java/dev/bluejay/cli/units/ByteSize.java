package dev.bluejay.cli.units;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes in bytes. Every multiple is a power of 1024, so 64K, 64KB and 64KiB are the same. */
public final class ByteSize {
    private static final Pattern SIZE = Pattern.compile("([0-9]{1,18}) ?(?:([KMG])(?:I?B)?|B)?");
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB");

    private ByteSize() {}

    public static long parse(String text) {
        Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
        if (size.matches()) {
            int shift = size.group(2) == null ? 0 : 10 * UNITS.indexOf(size.group(2) + "iB");
            long number = Long.parseLong(size.group(1));
            if (number <= Long.MAX_VALUE >> shift) {
                return number << shift;
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not a size such as 512, 64KiB or 1GiB");
    }

    /** To about three digits. */
    public static String round(long bytes) {
        int unit = Math.min((63 - Long.numberOfLeadingZeros(bytes | 1)) / 10, UNITS.size() - 1);
        double number = (double) bytes / (1L << (10 * unit));
        String form = number >= 100 || number == Math.rint(number) ? "%.0f %s" : number >= 10 ? "%.1f %s" : "%.2f %s";
        return String.format(Locale.ROOT, form, number, UNITS.get(unit));
    }

    /** Uses the largest unit that loses nothing. */
    public static String format(long bytes) {
        int unit = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.size() - 1);
        return (bytes >> (10 * unit)) + " " + UNITS.get(unit);
    }
}
