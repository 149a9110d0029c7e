package dev.bluejay.cli.units;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The link of each emulated node. A rate of 0 leaves it unshaped: TCP, as fast as the machine goes. */
public record Link(long bitsPerSecond) {
    private static final String UNSHAPED = "unshaped";
    private static final Pattern RATE = Pattern.compile("([0-9]{1,6}(?:\\.[0-9]{1,3})?) ?([mg])bit(?:/s)?");
    private static final long MBIT = 1_000_000;
    private static final long GBIT = 1000 * MBIT;

    /** Reads a rate as tc does, in powers of 1000. */
    public static Link parse(String text) {
        String plain = text.strip().toLowerCase(Locale.ROOT);
        if (plain.equals(UNSHAPED)) {
            return new Link(0);
        }
        Matcher rate = RATE.matcher(plain);
        if (rate.matches()) {
            BigDecimal unit = BigDecimal.valueOf(rate.group(2).equals("g") ? GBIT : MBIT);
            long bitsPerSecond = new BigDecimal(rate.group(1)).multiply(unit).longValue();
            if (bitsPerSecond >= MBIT && bitsPerSecond <= 1000 * GBIT) {
                return new Link(bitsPerSecond);
            }
        }
        throw new IllegalArgumentException("'" + text + "' is neither a rate from 1mbit to 1000gbit nor " + UNSHAPED);
    }

    public boolean isShaped() {
        return bitsPerSecond > 0;
    }

    @Override
    public String toString() {
        if (!isShaped()) {
            return UNSHAPED;
        }
        boolean fast = bitsPerSecond >= GBIT;
        String number = BigDecimal.valueOf(bitsPerSecond, fast ? 9 : 6)
                .stripTrailingZeros()
                .toPlainString();
        return number + (fast ? " Gbit/s" : " Mbit/s");
    }
}
