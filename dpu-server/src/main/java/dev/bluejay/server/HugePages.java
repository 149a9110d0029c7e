package dev.bluejay.server;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.bluejay.transport.TransportException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Memory for staging, in huge pages where the kernel gives them: those are far quicker to touch, pin and translate. */
final class HugePages {
    private static final long HUGE_PAGE_BYTES = 2 << 20;
    private static final long LEAST_PAGE_BYTES = 4096;

    private static final int PROT_READ_WRITE = 0x3;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final long MAP_FAILED = -1;
    private static final int MADV_DONTNEED = 4;
    private static final int MADV_HUGEPAGE = 14;

    private static final MethodHandle MMAP = libc(
            "mmap", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
    private static final MethodHandle MADVISE =
            libc("madvise", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_INT));

    private HugePages() {}

    /** Returns memory that is never freed: if this server fails, MPI may use it until the process is gone. */
    static MemorySegment allocate(long bytes) {
        long address = map(bytes + HUGE_PAGE_BYTES);
        if (address == MAP_FAILED) {
            throw new TransportException(
                    "cannot allocate " + bytes + " bytes of staging; lower --staging, or raise ulimit -v");
        }
        advise(address, bytes + HUGE_PAGE_BYTES, MADV_HUGEPAGE);
        return MemorySegment.ofAddress(roundUp(address)).reinterpret(bytes);
    }

    /** Makes every page exist, on the caller's NUMA node. */
    static void touch(MemorySegment memory) {
        for (long offset = 0; offset < memory.byteSize(); offset += LEAST_PAGE_BYTES) {
            memory.set(JAVA_BYTE, offset, (byte) 0);
        }
    }

    /** Gives the system back the huge pages that lie wholly within memory which will not be used. */
    static void discard(MemorySegment memory) {
        long start = roundUp(memory.address());
        advise(start, Math.max(0, memory.address() + memory.byteSize() - start), MADV_DONTNEED);
    }

    private static long roundUp(long address) {
        return Math.ceilDiv(address, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
    }

    private static long map(long bytes) {
        try {
            return (long) MMAP.invokeExact(0L, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0L);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** Only advice: where it fails, the memory works as before. */
    private static void advise(long address, long bytes, int advice) {
        try {
            MADVISE.invokeExact(address, bytes, advice);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static MethodHandle libc(String name, FunctionDescriptor signature) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
    }
}
