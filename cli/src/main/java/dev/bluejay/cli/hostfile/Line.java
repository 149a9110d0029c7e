package dev.bluejay.cli.hostfile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * A line of a hostfile or dpufile: names, and settings of the form {@code key=value}.
 *
 * @param origin the file and the line's number
 */
record Line(String origin, List<String> names, Map<Key, String> settings) {
    /** With every spelling that mpirun takes, the usual one first. */
    enum Key {
        SLOTS("slots", "cpu", "count"),
        MAX_SLOTS("max_slots", "slots_max", "max_cpu", "cpu_max", "max_count", "count_max"),
        USER("username", "user_name"),
        PORT("port"),
        ADDRESS("address");

        @SuppressWarnings("ImmutableEnumChecker")
        private final List<String> spellings;

        Key(String... spellings) {
            this.spellings = List.of(spellings);
        }
    }

    /** Room for a line a slot, in the largest run. */
    private static final int MOST_LINES = Limits.RANKS;

    private static final int MOST_FILE_MIB = 32;
    private static final int MOST_LINE_CHARS = 4096;

    private static final Pattern COMMENT = Pattern.compile("#|//");
    private static final Pattern BLANKS = Pattern.compile("\\h+");
    private static final Pattern SIGN = Pattern.compile(" ?([=,]) ?");

    /** Leaves out comments and empty lines, and refuses keys other than these. */
    static void readEach(Path file, Set<Key> keys, Consumer<Line> onLine) {
        // Files that were joined have byte order marks in the middle too.
        Iterator<String> texts = read(file).replace("\uFEFF", "").lines().iterator();
        boolean found = false;
        for (int number = 1; texts.hasNext(); number++) {
            if (number > MOST_LINES) {
                throw new HostfileException(file.toString(), "it has more than the limit of " + MOST_LINES + " lines");
            }
            String origin = file + ":" + number;
            String text = COMMENT.split(texts.next(), 2)[0];
            if (text.length() > MOST_LINE_CHARS) {
                throw new HostfileException(
                        origin, "it is longer than the limit of " + MOST_LINE_CHARS + " characters");
            }
            text = BLANKS.matcher(text).replaceAll(" ").strip();
            if (!text.isEmpty()) {
                onLine.accept(parse(origin, SIGN.matcher(text).replaceAll("$1"), keys));
                found = true;
            }
        }
        if (!found) {
            throw new HostfileException(file.toString(), "it names no machine");
        }
    }

    HostfileException mistake(String problem) {
        return new HostfileException(origin, problem);
    }

    private static String read(Path file) {
        byte[] bytes;
        try (InputStream input = Files.newInputStream(file)) {
            bytes = input.readNBytes(MOST_FILE_MIB << 20);
            if (input.read() >= 0) {
                throw new HostfileException(
                        file.toString(), "it is larger than the limit of " + MOST_FILE_MIB + " MiB");
            }
        } catch (NoSuchFileException _) {
            throw new HostfileException(file.toString(), "there is no such file");
        } catch (AccessDeniedException _) {
            throw new HostfileException(file.toString(), "you may not read it");
        } catch (IOException e) {
            throw new HostfileException(file.toString(), "cannot read it: " + e.getMessage());
        }
        String text = new String(bytes, UTF_8);
        if (text.contains("\0")) {
            throw new HostfileException(file.toString(), "it is UTF-16 or no text at all; save it as UTF-8");
        }
        return text;
    }

    private static Line parse(String origin, String text, Set<Key> keys) {
        List<String> names = new ArrayList<>();
        Map<Key, String> settings = new EnumMap<>(Key.class);
        for (String word : text.split(" ", -1)) {
            String[] sides = word.split("=", 2);
            if (sides.length == 1) {
                names.add(word);
                continue;
            }
            Key key = keyOf(sides[0], keys, origin);
            if (settings.put(key, sides[1]) != null) {
                throw new HostfileException(origin, key.spellings.getFirst() + " is given twice");
            }
        }
        return new Line(origin, names, settings);
    }

    private static Key keyOf(String written, Set<Key> keys, String origin) {
        String spelling = written.toLowerCase(Locale.ROOT).replace('-', '_');
        for (Key key : keys) {
            if (key.spellings.contains(spelling)) {
                return key;
            }
        }
        List<String> usual = keys.stream().map(key -> key.spellings.getFirst()).toList();
        throw new HostfileException(
                origin,
                "unknown key " + MachineName.show(written) + "; did you mean "
                        + Spelling.nearest(spelling, usual, known -> known) + "?");
    }
}
