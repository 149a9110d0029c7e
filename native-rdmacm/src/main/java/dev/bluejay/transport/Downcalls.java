package dev.bluejay.transport;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Calls C functions, and reads what their pointers point to. Pointers are {@code long}s, which callers keep valid.
 *
 * <p>Linking a signature takes milliseconds and a server starts with each run, so there are only two. That is sound on
 * x86-64 and AArch64, which pass the first six integers and pointers in registers: a function ignores those that it
 * does not declare, and an {@code int} is the low half of its register.
 */
final class Downcalls {
    private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final MethodHandle GENERAL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle CRITICAL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, JAVA_INT), Linker.Option.critical(true));

    private Downcalls() {}

    static long call(MemorySegment function, long a) {
        return call(function, a, 0, 0, 0, 0, 0);
    }

    static long call(MemorySegment function, long a, long b) {
        return call(function, a, b, 0, 0, 0, 0);
    }

    static long call(MemorySegment function, long a, long b, long c) {
        return call(function, a, b, c, 0, 0, 0);
    }

    /** The caller narrows the result of a function that returns an {@code int}. */
    static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) GENERAL.invokeExact(function, a, b, c, d, e, f);
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    /** Passes an array and its length with no copy. It holds up the garbage collector, so it is for short calls. */
    static int callCritical(MemorySegment function, long a, byte[] bytes) {
        try {
            return (int) CRITICAL.invokeExact(function, a, MemorySegment.ofArray(bytes), bytes.length);
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    static long longAt(long address) {
        return MEMORY.get(JAVA_LONG, address);
    }

    static String stringAt(long address) {
        return MEMORY.getString(address);
    }

    static byte[] bytesAt(long address, int length) {
        byte[] bytes = new byte[length];
        MemorySegment.copy(MEMORY, JAVA_BYTE, address, bytes, 0, length);
        return bytes;
    }

    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }
}
