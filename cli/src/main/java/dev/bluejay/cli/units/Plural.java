package dev.bluejay.cli.units;

/** Puts numbers before nouns, for messages. */
public final class Plural {
    private Plural() {}

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
