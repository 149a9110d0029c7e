package dev.bluejay.cli.hostfile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.protocol.Spelling;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A line of a hostfile or dpufile: names, and settings of the form {@code key=value}.
 *
 * @param origin the file and the line's number
 */
record Line(String origin, List<String> names, Map<String, String> settings) {
    /** Leaves out comments and empty lines, and refuses keys other than these. */
    static List<Line> readAll(Path file, List<String> keys) {
        // Files that were joined have byte order marks in the middle too.
        List<String> texts = read(file).replace("\uFEFF", "").lines().toList();
        List<Line> lines = new ArrayList<>();
        for (int i = 0; i < texts.size(); i++) {
            String text =
                    texts.get(i).replaceFirst("#.*", "").replaceAll("\\h+", " ").strip();
            if (!text.isEmpty()) {
                lines.add(parse(file + ":" + (i + 1), text.replaceAll(" ?([=,]) ?", "$1"), keys));
            }
        }
        if (lines.isEmpty()) {
            throw new HostfileException(file.toString(), "it names no machine");
        }
        return lines;
    }

    HostfileException mistake(String problem) {
        return new HostfileException(origin, problem);
    }

    private static String read(Path file) {
        String text;
        try {
            text = new String(Files.readAllBytes(file), UTF_8);
        } catch (NoSuchFileException _) {
            throw new HostfileException(file.toString(), "there is no such file");
        } catch (AccessDeniedException _) {
            throw new HostfileException(file.toString(), "you may not read it");
        } catch (IOException e) {
            throw new HostfileException(file.toString(), "cannot read it: " + e.getMessage());
        }
        if (text.contains("\0")) {
            throw new HostfileException(file.toString(), "it is UTF-16 or no text at all; save it as UTF-8");
        }
        return text;
    }

    private static Line parse(String origin, String text, List<String> keys) {
        List<String> names = new ArrayList<>();
        Map<String, String> settings = new HashMap<>();
        for (String word : text.split(" ", -1)) {
            String[] sides = word.split("=", 2);
            if (sides.length == 1) {
                names.add(word);
                continue;
            }
            String key = sides[0].toLowerCase(Locale.ROOT).replace('-', '_');
            if (!keys.contains(key)) {
                String nearest = Spelling.nearest(key, keys, known -> known);
                throw new HostfileException(
                        origin, "unknown key " + MachineName.show(sides[0]) + "; did you mean " + nearest + "?");
            }
            if (settings.put(key, sides[1]) != null) {
                throw new HostfileException(origin, key + " is given twice");
            }
        }
        return new Line(origin, names, settings);
    }
}
