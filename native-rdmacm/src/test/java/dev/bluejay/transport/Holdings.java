package dev.bluejay.transport;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What the kernel says that this process holds.
 *
 * @param sharedMappings the rings and region tables of {@code local}
 * @param verbsObjects the guest's queue pairs, completion queues, registrations and so on, by device
 */
record Holdings(List<String> pinned, int sharedMappings, String verbsObjects) {
    static Holdings now() {
        return new Holdings(
                linesWith("status", "VmPin:"),
                linesWith("maps", "memfd:bluejay").size(),
                // These are the machine's totals, and only in the guest does nothing else change them.
                TransportFixture.isInGuest() ? Programs.run("rdma", "resource") : "");
    }

    /** Apart from the rest, since the JVM closes some of its own when it likes. */
    static int descriptors() {
        return new File("/proc/self/fd").list().length;
    }

    private static List<String> linesWith(String file, String text) {
        try {
            return Files.readAllLines(Path.of("/proc/self", file)).stream()
                    .filter(line -> line.contains(text))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
