package dev.bluejay.cli.launch;

/** Puts numbers before nouns, for messages. */
final class Nouns {
    private Nouns() {}

    static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
