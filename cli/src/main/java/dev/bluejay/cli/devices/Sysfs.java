package dev.bluejay.cli.devices;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the kernel's attributes. One that cannot be read is merely unknown: the kernel answers EINVAL for the speed of
 * a link that is down and for the type of an empty GID, and devices come and go while we look.
 */
final class Sysfs {
    private Sysfs() {}

    /** Empty if unknown. */
    static String text(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException _) {
            return "";
        }
    }

    /** Null if unknown, for which the kernel also writes -1. */
    static @Nullable Integer number(Path file) {
        String text = text(file);
        return text.matches("[0-9]{1,9}") ? Integer.valueOf(text) : null;
    }

    /** A folder's entries, with mlx5_2 before mlx5_10. */
    static List<String> names(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString())
                    .sorted(Comparator.comparing(Sysfs::sortKey))
                    .toList();
        } catch (IOException | UncheckedIOException _) {
            return List.of();
        }
    }

    /** The entries of a folder that are named by numbers, in order. */
    static List<Integer> numbers(Path folder) {
        return names(folder).stream()
                .filter(name -> name.matches("[0-9]{1,9}"))
                .map(Integer::valueOf)
                .toList();
    }

    /** Pads every number in a name to one width. */
    static String sortKey(String name) {
        return name.replaceAll("[0-9]+", "00000$0").replaceAll("0*([0-9]{6,})", "$1");
    }
}
