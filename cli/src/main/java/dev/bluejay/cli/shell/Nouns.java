package dev.bluejay.cli.shell;

/** Puts numbers before nouns, for messages. */
public final class Nouns {
    private Nouns() {}

    public static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
