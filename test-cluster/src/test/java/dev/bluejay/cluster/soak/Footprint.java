package dev.bluejay.cluster.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a process holds. */
record Footprint(long residentBytes, long pinnedBytes, long descriptors) {
    /** There is none once the process has ended. */
    static Optional<Footprint> of(ProcessHandle process) {
        Path folder = Path.of("/proc/" + process.pid());
        try (Stream<Path> descriptors = Files.list(folder.resolve("fd"))) {
            List<String> status = Files.readAllLines(folder.resolve("status"), ISO_8859_1);
            return Optional.of(new Footprint(bytes(status, "VmRSS:"), bytes(status, "VmPin:"), descriptors.count()))
                    .filter(footprint -> footprint.residentBytes > 0);
        } catch (IOException | UncheckedIOException _) {
            return Optional.empty();
        }
    }

    static Footprint from(long[] numbers) {
        return new Footprint(numbers[0], numbers[1], numbers[2]);
    }

    String text() {
        return residentBytes + " " + pinnedBytes + " " + descriptors;
    }

    private static long bytes(List<String> status, String field) {
        return status.stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                .sum();
    }
}
