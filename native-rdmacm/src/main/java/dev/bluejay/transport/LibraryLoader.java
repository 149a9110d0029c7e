package dev.bluejay.transport;

import static dev.bluejay.transport.Downcalls.call;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;

/** Loads the C library from the jar, through memory rather than a file, so that nothing is left behind. */
final class LibraryLoader {
    private static final String FILE = "libbluejay-transport.so";
    private static final int ABI_VERSION = 5;
    private static final int MFD_CLOEXEC = 1;
    private static final int RTLD_NOW = 2;

    private static final MemorySegment MEMFD_CREATE = libc("memfd_create");
    private static final MemorySegment CLOSE = libc("close");
    private static final MemorySegment DLOPEN = libc("dlopen");
    private static final MemorySegment DLERROR = libc("dlerror");
    private static final MemorySegment DLSYM = libc("dlsym");

    private static long library;

    private LibraryLoader() {}

    /** The first call loads the library. It must not come from an initializer, which would hide the exception. */
    static synchronized MemorySegment function(String name) {
        if (library == 0) {
            long opened = open();
            int version = (int) call(find(opened, "bj_abi_version"), 0);
            if (version != ABI_VERSION) {
                throw new TransportException(FILE + " has ABI version " + version + " but this code needs "
                        + ABI_VERSION + "; rebuild with scripts/setup");
            }
            library = opened;
        }
        return find(library, name);
    }

    private static long open() {
        try (Arena arena = Arena.ofConfined()) {
            int fd = (int) call(MEMFD_CREATE, arena.allocateFrom(FILE).address(), MFD_CLOEXEC);
            if (fd < 0) {
                throw new TransportException("cannot load " + FILE + ": memfd_create failed; check ulimit -n");
            }
            // On success the descriptor stays open: dlopen knows the library by this path, which must name no other.
            String path = "/proc/self/fd/".concat(Integer.toString(fd));
            try {
                extractTo(path);
                return dlopen(arena.allocateFrom(path));
            } catch (TransportException e) {
                call(CLOSE, fd);
                throw e;
            }
        }
    }

    private static void extractTo(String path) {
        String architecture = System.getProperty("os.arch");
        try (InputStream image = LibraryLoader.class.getResourceAsStream(String.join("/", architecture, FILE))) {
            if (image == null) {
                throw new TransportException("this build has no " + FILE + " for " + architecture
                        + "; build Bluejay on such a machine with scripts/setup");
            }
            try (OutputStream file = new FileOutputStream(path)) {
                image.transferTo(file);
            }
        } catch (IOException e) {
            throw new TransportException("cannot load " + FILE + ": " + e.getMessage());
        }
    }

    private static long dlopen(MemorySegment path) {
        long opened = call(DLOPEN, path.address(), RTLD_NOW);
        if (opened != 0) {
            return opened;
        }
        long text = call(DLERROR, 0);
        String cause = text == 0 ? "dlopen failed" : Downcalls.stringAt(text);
        String remedy = cause.contains("librdmacm") || cause.contains("libibverbs")
                ? "; install the packages librdmacm1 and libibverbs1 (librdmacm and libibverbs on Red Hat)"
                : "";
        throw new TransportException("cannot load " + FILE + ": " + cause + remedy);
    }

    private static MemorySegment find(long opened, String name) {
        try (Arena arena = Arena.ofConfined()) {
            long address = call(DLSYM, opened, arena.allocateFrom(name).address());
            if (address == 0) {
                throw new TransportException(FILE + " lacks " + name + "; rebuild with scripts/setup");
            }
            return MemorySegment.ofAddress(address);
        }
    }

    private static MemorySegment libc(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }
}
