package dev.bluejay.cli.profile;

import static dev.bluejay.cli.shell.LaunchException.attempt;

import dev.bluejay.cli.run.Collective;
import dev.bluejay.cli.shell.LaunchException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one rank has measured, from the file that {@code offload/profile.c} writes.
 *
 * @param ranks how many the run had
 * @param runNs from the end of MPI_Init to the start of MPI_Finalize
 */
public record RankProfile(int ranks, long runNs, List<Entry> entries) {
    record Entry(String call, int members, CallSite site, Tally tally) {}

    private static final Pattern FILE_NAME = Pattern.compile("profile-[0-9]{1,9}");
    private static final Pattern HEADER = Pattern.compile("bluejay-profile 1 ([1-9][0-9]{0,8}) ([1-9][0-9]{0,17})");
    private static final Pattern ENTRY =
            Pattern.compile("(MPI_\\w+) ([0-9]{1,9})((?: [0-9]{1,20}){8}) (.*)", Pattern.DOTALL);
    private static final String END = "end";
    private static final int MOST_FILE_MIB = 16;
    private static final int MOST_FILE_ROWS = 1 << 16;

    /** Of all ranks together, each of which counts as one too. All are in memory at once. */
    private static final int MOST_ROWS = 1 << 21;

    /** The whole profiles among the lines of several files. */
    public static List<RankProfile> findAll(List<String> lines) {
        List<RankProfile> profiles = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            Matcher header = HEADER.matcher(lines.get(i));
            if (header.matches()) {
                List<Entry> entries = lines.subList(i + 1, lines.size()).stream()
                        .map(ENTRY::matcher)
                        .takeWhile(Matcher::matches)
                        .map(RankProfile::entryOf)
                        .toList();
                int end = i + 1 + entries.size();
                if (end < lines.size() && lines.get(end).equals(END)) {
                    profiles.add(new RankProfile(
                            Integer.parseInt(header.group(1)), Long.parseLong(header.group(2)), entries));
                }
            }
        }
        return profiles;
    }

    /** Those that the ranks of one run have left in a folder. There is at least one. */
    public static List<RankProfile> readAll(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new LaunchException("cannot read profiles from " + folder + ": there is no such folder");
        }
        List<RankProfile> profiles = attempt("read the folder", () -> readEach(folder));
        if (profiles.isEmpty()) {
            throw new LaunchException(folder + " holds no profile; a rank leaves one in MPI_Finalize, if it has"
                    + " libbluejay.so and BLUEJAY_PROFILE");
        }
        if (profiles.stream().anyMatch(profile -> profile.ranks != profiles.getFirst().ranks)) {
            throw new LaunchException(
                    folder + " holds the profiles of runs of different sizes; give each run its own folder");
        }
        return profiles;
    }

    Tally total(Predicate<Collective> counted) {
        return entries.stream()
                .filter(entry -> counted.test(Row.collectiveOf(entry.call())))
                .map(Entry::tally)
                .reduce(Tally.NONE, Tally::plus);
    }

    private static List<RankProfile> readEach(Path folder) throws IOException {
        List<RankProfile> profiles = new ArrayList<>();
        int rows = 0;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, RankProfile::isProfile)) {
            for (Path file : files) {
                profiles.add(read(file));
                rows += 1 + profiles.getLast().entries.size();
                if (rows > MOST_ROWS) {
                    throw new LaunchException(folder + " holds more than the limit of " + MOST_ROWS
                            + " rows; copy some ranks' profiles to another folder, and read that");
                }
            }
        }
        return profiles;
    }

    private static boolean isProfile(Path file) {
        return FILE_NAME.matcher(file.getFileName().toString()).matches() && Files.isRegularFile(file);
    }

    private static RankProfile read(Path file) {
        String text = attempt("read a profile", () -> {
            try (InputStream input = Files.newInputStream(file)) {
                byte[] bytes = input.readNBytes(MOST_FILE_MIB << 20);
                if (input.read() >= 0) {
                    throw unreadable(file, "it is larger than the limit of " + MOST_FILE_MIB + " MiB");
                }
                return new String(bytes, StandardCharsets.UTF_8);
            }
        });
        // Beside the rows there are the header and the end.
        List<String> lines = text.lines().limit(MOST_FILE_ROWS + 3).toList();
        if (lines.size() > MOST_FILE_ROWS + 2) {
            throw unreadable(file, "it has more than the limit of " + MOST_FILE_ROWS + " rows");
        }
        List<RankProfile> found = findAll(lines);
        if (found.size() != 1) {
            throw unreadable(file, "it is cut short, or no profile of this version");
        }
        return found.getFirst();
    }

    private static LaunchException unreadable(Path file, String cause) {
        return new LaunchException("cannot read " + file + ": " + cause);
    }

    /** The sizes of a call with wrong arguments can be anything, and must not overflow the sums. All ranks repeat the same names. */
    private static Entry entryOf(Matcher line) {
        long[] numbers = Stream.of(line.group(3).strip().split(" "))
                .mapToLong(digits -> digits.length() > 18 ? 0 : Long.parseLong(digits))
                .toArray();
        return new Entry(
                line.group(1).intern(),
                Integer.parseInt(line.group(2)),
                new CallSite(line.group(4).intern(), numbers[7]),
                new Tally(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6]));
    }
}
