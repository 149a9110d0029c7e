package dev.bluejay.server.fuzz;

import dev.bluejay.protocol.Limits;
import java.util.Objects;

/** What the targets assert. A failure is an {@link AssertionError}, which no decoder catches. */
final class Properties {
    private Properties() {}

    static void require(boolean holds, String property, Object subject) {
        if (!holds) {
            throw new AssertionError("it is untrue that " + property + ": " + subject);
        }
    }

    static void requireSame(Object first, Object second, String property) {
        if (!Objects.equals(first, second)) {
            require(false, property, first + " became " + second);
        }
    }

    static void requireOneLine(String cause) {
        require(cause.length() <= Limits.CAUSE_CHARS, "a cause is bounded", cause);
        require(cause.codePoints().allMatch(Properties::isPrintable), "a cause is one printable line", cause);
    }

    static void requireFitsLane(byte[] message) {
        require(message.length <= Limits.MESSAGE_BYTES, "a message fits a lane", message.length);
    }

    private static boolean isPrintable(int character) {
        return switch (Character.getType(character)) {
            case Character.CONTROL, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR, Character.SURROGATE ->
                false;
            default -> true;
        };
    }
}
