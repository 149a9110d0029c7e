package dev.bluejay.server.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.bluejay.server.cluster.ExchangeException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Collections;

/**
 * Open MPI's C library, loaded for good.
 *
 * <p>Linking a signature takes milliseconds, so one serves every function: ten words, as {@code MPI_Ialltoallv} takes.
 * Linux on x86-64 and AArch64 passes each integer or pointer in a word of its own, an {@code int} in the low half, and
 * a function ignores the words that it does not declare.
 */
final class Libmpi {
    /** Open MPI 3 to 5 have one binary interface, and this name for it. */
    private static final String FILE = "libmpi.so.40";

    private static final int RTLD_NOW = 2;
    private static final int RTLD_GLOBAL = 0x100;

    /** Both {@code MPI_MAX_ERROR_STRING} and {@code MPI_MAX_LIBRARY_VERSION_STRING}. */
    private static final int TEXT_BYTES = 256;

    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_LONG, Collections.nCopies(10, JAVA_LONG).toArray(new MemoryLayout[0])));
    private static final MemorySegment DLOPEN = libc("dlopen");
    private static final MemorySegment DLSYM = libc("dlsym");
    private static final MemorySegment DLERROR = libc("dlerror");

    private final Path file;
    private final long handle;

    /** Loads the library in this folder or, given the empty path, wherever the dynamic loader finds it. */
    Libmpi(Path folder) {
        file = folder.resolve(FILE);
        try (Arena arena = Arena.ofConfined()) {
            // Open MPI's components expect to find its symbols in the global scope.
            handle = invoke(DLOPEN, arena.allocateFrom(file.toString()).address(), RTLD_NOW | RTLD_GLOBAL, 0);
        }
        if (handle == 0) {
            throw new ExchangeException("cannot load Open MPI: " + loaderError()
                    + "; start the servers with the mpirun of Open MPI 4 or 5");
        }
    }

    Path file() {
        return file;
    }

    /** Such as {@code Open MPI v4.1.4}. */
    String version() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(TEXT_BYTES);
            function("MPI_Get_library_version", "ask for MPI's version")
                    .call(text.address(), arena.allocate(JAVA_INT).address(), 0);
            return text.getString(0).split(",", 2)[0];
        }
    }

    /** The address of a symbol. That of a predefined object, such as a datatype, is its handle. */
    long address(String name) {
        try (Arena arena = Arena.ofConfined()) {
            long address = invoke(DLSYM, handle, arena.allocateFrom(name).address(), 0);
            if (address == 0) {
                throw new ExchangeException(file + " lacks " + name + "; the servers need Open MPI 4 or 5");
            }
            return address;
        }
    }

    /** A function that returns an error code, with the words that follow "cannot" if it fails. */
    Function function(String name, String action) {
        return new Function(MemorySegment.ofAddress(address(name)), action);
    }

    /** Calls allocate nothing. Pointers are {@code long}s, which callers must keep valid. */
    final class Function {
        private final MemorySegment code;
        private final String action;

        private Function(MemorySegment code, String action) {
            this.code = code;
            this.action = action;
        }

        void call(long a, long b, long c) {
            call(a, b, c, 0, 0, 0, 0, 0, 0, 0);
        }

        void call(long a, long b, long c, long d) {
            call(a, b, c, d, 0, 0, 0, 0, 0, 0);
        }

        void call(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
            int error = (int) invoke(code, a, b, c, d, e, f, g, h, i, j);
            if (error != 0) {
                throw new ExchangeException("cannot " + action + ": " + describe(error));
            }
        }
    }

    private String describe(int error) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(TEXT_BYTES);
            MemorySegment errorString = MemorySegment.ofAddress(address("MPI_Error_string"));
            invoke(errorString, error, text.address(), arena.allocate(JAVA_INT).address());
            return text.getString(0);
        }
    }

    private static String loaderError() {
        long text = invoke(DLERROR, 0, 0, 0);
        return text == 0
                ? "dlopen failed"
                : MemorySegment.ofAddress(text).reinterpret(Long.MAX_VALUE).getString(0);
    }

    private static long invoke(MemorySegment code, long a, long b, long c) {
        return invoke(code, a, b, c, 0, 0, 0, 0, 0, 0, 0);
    }

    private static long invoke(
            MemorySegment code, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
        try {
            return (long) CALL.invokeExact(code, a, b, c, d, e, f, g, h, i, j);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static MemorySegment libc(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }
}
