package dev.bluejay.transport;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;

/** Calls those functions of {@code transport.h} whose last two parameters take a result and a {@code bj_error}. */
final class SetupCall {
    private static final int TEXT_BYTES = 512;
    private static final int ENOMEM = 12;

    private SetupCall() {}

    /** An argument is a number or a string. */
    static long forPointer(MemorySegment function, Object... arguments) {
        return call(function, arguments, result -> result.get(JAVA_LONG, 0));
    }

    static String forText(MemorySegment function, Object... arguments) {
        return call(function, arguments, result -> result.getString(0));
    }

    private static <T> T call(MemorySegment function, Object[] arguments, Function<MemorySegment, T> read) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(TEXT_BYTES, Long.BYTES);
            MemorySegment error = arena.allocate(TEXT_BYTES);
            long[] words = new long[6];
            for (int i = 0; i < arguments.length; i++) {
                words[i] =
                        arguments[i] instanceof Number number ? number.longValue() : copy((String) arguments[i], arena);
            }
            words[arguments.length] = result.address();
            words[arguments.length + 1] = error.address();
            int status = (int) Downcalls.call(function, words[0], words[1], words[2], words[3], words[4], words[5]);
            if (status < 0) {
                throw new TransportException(error.getString(0), status == -ENOMEM);
            }
            return read.apply(result);
        }
    }

    private static long copy(String text, Arena arena) {
        if (text.indexOf('\0') >= 0) {
            throw new TransportException("a provider or an endpoint cannot hold a NUL character");
        }
        return arena.allocateFrom(text).address();
    }
}
