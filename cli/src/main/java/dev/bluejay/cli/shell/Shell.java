package dev.bluejay.cli.shell;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes words so that a POSIX shell takes them as text, and reads them. */
public final class Shell {
    /** A word with an equals sign could pass for an assignment, unless it begins as an option does. */
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_./:,@%+-]+|-[A-Za-z0-9_./:,@%+=-]*");

    private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
    private static final Pattern WORD = Pattern.compile("(?:" + QUOTED + "|[^\\s'\"]++)++");

    private Shell() {}

    /** Splits text at blanks outside quotes. Nothing is expanded. */
    public static List<String> split(String text) {
        if (!WORD.matcher(text).replaceAll("").isBlank()) {
            throw new LaunchException("a quote is not closed in: " + text);
        }
        return WORD.matcher(text)
                .results()
                .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
                .toList();
    }

    /** Joins the parts of a command. */
    @SafeVarargs
    public static List<String> concat(List<String>... parts) {
        List<String> words = new ArrayList<>();
        for (List<String> part : parts) {
            words.addAll(part);
        }
        return words;
    }

    public static String export(String name, String value) {
        return "export " + name + "=" + quote(value) + "\n";
    }

    /** Leaves a variable that is set as it is. */
    public static String exportDefault(String name, String value) {
        return "[ -n \"$" + name + "\" ] || " + export(name, value);
    }

    /** Puts folders at the start of a search path. */
    public static String prepend(String name, String folders) {
        return "export " + name + "=" + quote(folders) + "\"${" + name + ":+:$" + name + "}\"\n";
    }

    /** Puts an entry at the end of a list with colons. */
    public static String append(String name, String entry) {
        return "export " + name + "=\"${" + name + ":+$" + name + ":}\"" + quote(entry) + "\n";
    }

    public static String quote(List<String> words) {
        return words.stream().map(Shell::quote).collect(joining(" "));
    }

    public static String quote(String word) {
        if (PLAIN.matcher(word).matches()) {
            return word;
        }
        return RawText.BYTE
                .matcher("'" + word.replace("'", "'\\''") + "'")
                .replaceAll(raw -> Matcher.quoteReplacement(
                        "'\"$(printf '\\%03o')\"'".formatted(raw.group().charAt(0) & 0xFF)));
    }
}
