package dev.bluejay.cli.launch;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** Writes words so that a POSIX shell takes them as text. */
final class Shell {
    /** A word with an equals sign could pass for an assignment, unless it begins as an option does. */
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_./:,@%+-]+|-[A-Za-z0-9_./:,@%+=-]*");

    private Shell() {}

    static String quote(List<String> words) {
        return words.stream().map(Shell::quote).collect(joining(" "));
    }

    static String quote(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
