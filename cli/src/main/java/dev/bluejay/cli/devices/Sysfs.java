package dev.bluejay.cli.devices;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the kernel's attributes. One that cannot be read is merely unknown: the kernel answers EINVAL for the speed of
 * a link that is down and for the type of an empty GID, and devices come and go while we look.
 */
final class Sysfs {
    /** Orders names as people do, with eth2 before eth10. */
    static final Comparator<String> BY_NUMBERS = Comparator.comparing(Sysfs::padNumbers);

    private static final int DIGITS = 9;
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1," + DIGITS + "}");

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
        return NUMBER.matcher(text).matches() ? Integer.valueOf(text) : null;
    }

    /** A folder's entries, in order. */
    static List<String> names(Path folder) {
        return list(folder).stream().sorted(BY_NUMBERS).toList();
    }

    /** The entries of a folder that are named by numbers, in order. A GID table may have a thousand. */
    static List<Integer> numbers(Path folder) {
        return list(folder).stream()
                .filter(name -> NUMBER.matcher(name).matches())
                .map(Integer::valueOf)
                .sorted()
                .toList();
    }

    private static List<String> list(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        } catch (IOException | UncheckedIOException _) {
            return List.of();
        }
    }

    private static String padNumbers(String name) {
        return NUMBER.matcher(name)
                .replaceAll(number -> "0".repeat(DIGITS - number.group().length()) + "$0");
    }
}
