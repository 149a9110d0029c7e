package dev.bluejay.cli.hostfile;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.regex.Pattern;

/** The names of machines. */
public final class MachineName {
    /** As in the DNS. */
    private static final int MOST_CHARS = 253;

    private static final int MOST_MACHINES = 100_000;

    /** mpirun hands names to ssh and to shells unquoted, so none may pass for an option or hold a shell's syntax. */
    private static final Pattern VALID = Pattern.compile("\\w[\\w.-]*");

    private static final int MOST_SHOWN = 60;

    private MachineName() {}

    /** Whether they are equal, or one is the other with its domain. Both must be in lower case. */
    public static boolean match(String first, String second) {
        return first.equals(second)
                || shortOf(first).equals(second)
                || shortOf(second).equals(first);
    }

    /** The name without its domain. An IP address has none. */
    public static String shortOf(String name) {
        int dot = name.indexOf('.');
        return dot < 0 || name.chars().allMatch(c -> c == '.' || Character.isDigit(c)) ? name : name.substring(0, dot);
    }

    /** Returns the name in lower case. */
    static String check(String name, String origin) {
        checkLength(name, origin);
        if (Address.isIpv6(name)) {
            throw new HostfileException(
                    origin,
                    show(name) + " is an IPv6 address, which mpirun's --host cannot take; use the machine's name, or"
                            + " give it one in ~/.ssh/config");
        }
        if (!isValid(name)) {
            throw new HostfileException(
                    origin, show(name) + " is not a machine's name, which has letters, digits, '.', '-' and '_'");
        }
        return name.toLowerCase(Locale.ROOT);
    }

    static void checkLength(String name, String origin) {
        if (name.length() > MOST_CHARS) {
            throw new HostfileException(
                    origin, show(name) + " is longer than the limit of " + MOST_CHARS + " characters");
        }
    }

    /** Refuses a list that has grown to so many machines. */
    static void checkCount(long machines, String origin) {
        if (machines > MOST_MACHINES) {
            throw new HostfileException(origin, "that is more than the limit of " + MOST_MACHINES + " machines");
        }
    }

    static boolean isValid(String name) {
        return name.length() <= MOST_CHARS && VALID.matcher(name).matches();
    }

    /** Quotes a word for a message, with whatever is not plain ASCII made visible. */
    static String show(String word) {
        return word.chars()
                .limit(MOST_SHOWN)
                .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : String.format("<U+%04X>", c))
                .collect(joining("", "'", word.length() > MOST_SHOWN ? "...'" : "'"));
    }
}
