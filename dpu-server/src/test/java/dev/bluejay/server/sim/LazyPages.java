package dev.bluejay.server.sim;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Memory whose pages exist only once they are touched, so that hundreds of servers can have their full staging. */
final class LazyPages {
    private static final int PROT_READ_WRITE = 0x3;
    private static final int MAP_PRIVATE_ANONYMOUS_NORESERVE = 0x4022;
    private static final int MADV_DONTNEED = 4;
    private static final int MADV_NOHUGEPAGE = 15;

    private static final MethodHandle MMAP =
            libc("mmap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);
    private static final MethodHandle MUNMAP = libc("munmap", JAVA_INT, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle MADVISE = libc("madvise", JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
    private static final MethodHandle MINCORE = libc("mincore", JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS);
    private static final long PAGE_BYTES = call(libc("getpagesize", JAVA_INT));

    private final MemorySegment memory;

    LazyPages(long bytes, Arena arena) {
        long address = call(MMAP, 0L, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS_NORESERVE, -1, 0L);
        memory = MemorySegment.ofAddress(address).reinterpret(bytes, arena, _ -> call(MUNMAP, address, bytes));
        call(MADVISE, memory, bytes, MADV_NOHUGEPAGE);
    }

    MemorySegment memory() {
        return memory;
    }

    /** Makes all of it untouched again, and zero. */
    void discard() {
        call(MADVISE, memory, memory.byteSize(), MADV_DONTNEED);
    }

    long touchedBytes() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment flags = arena.allocate(Math.ceilDiv(memory.byteSize(), PAGE_BYTES));
            call(MINCORE, memory, memory.byteSize(), flags);
            long pages = 0;
            for (byte flag : flags.toArray(JAVA_BYTE)) {
                pages += flag & 1;
            }
            return pages * PAGE_BYTES;
        }
    }

    private static long call(MethodHandle function, Object... arguments) {
        long result;
        try {
            result = ((Number) function.invokeWithArguments(arguments)).longValue();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        if (result == -1) {
            throw new IllegalStateException("the system refused " + function);
        }
        return result;
    }

    private static MethodHandle libc(String name, MemoryLayout result, MemoryLayout... parameters) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, parameters));
    }
}
