package dev.bluejay.server.event;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a server tells whoever started it. A launcher reads it as one line of the server's standard output, which mpirun
 * brings from any machine. The line is plain words, so that the shell around a server can write one too.
 */
public record ServerEvent(Kind kind, int subject, String detail) {
    /** Each says what the subject is, and then the detail. */
    public enum Kind {
        /** This server; the address that hosts connect to. */
        LISTENING,
        /** The rank; the cause. */
        RANK_LOST,
        /** The server that has fallen silent; the cause. */
        SERVER_LOST,
        /** This server; why spans do not reach the collector. */
        SPANS_LOST,
        /** This server; its exit status, a space and its machine. */
        EXITED,
        /** The number of the launcher's query; the packed answer. */
        STATUS,
        /** A server; its packed part of the trace. */
        TIMELINE
    }

    /** ASCII's record separator. mpirun may put other text before it, and no peer's text in the log can hold it. */
    public static final String MARK = "\036";

    private static final Pattern LINE = Pattern.compile(
            MARK + "(" + Stream.of(Kind.values()).map(Kind::name).collect(Collectors.joining("|"))
                    + ") ([0-9]{1,9}) (.*)",
            Pattern.DOTALL);

    /** Finds the event that ends a line of output, if one does. */
    public static Optional<ServerEvent> parse(String line) {
        Matcher words = LINE.matcher(line);
        return words.find()
                ? Optional.of(
                        new ServerEvent(Kind.valueOf(words.group(1)), Integer.parseInt(words.group(2)), words.group(3)))
                : Optional.empty();
    }

    /** The line of an event whose parts are not known yet, as in a script. */
    public static String line(Kind kind, String subject, String detail) {
        return MARK + String.join(" ", kind.name(), subject, detail);
    }

    public String toLine() {
        return line(kind, Integer.toString(subject), detail);
    }
}
