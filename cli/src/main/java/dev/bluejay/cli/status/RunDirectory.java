package dev.bluejay.cli.status;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.bluejay.server.observe.TelemetryException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Where runs keep their private folders, and so where {@code status} looks for them. */
public final class RunDirectory {
    /** How the name of each run's folder begins. */
    public static final String PREFIX = "bluejay-";

    /** Open MPI's shared memory lies here too, so it should not be on a disk. */
    private static final Path MEMORY_FILES = Path.of("/dev/shm");

    private static final String SOCKET_SUFFIX = ".status";

    private RunDirectory() {}

    public static Path path() {
        String chosen = System.getenv().getOrDefault("BLUEJAY_RUN_DIR", "");
        if (!chosen.isEmpty()) {
            return Path.of(chosen).toAbsolutePath();
        }
        return Files.isWritable(MEMORY_FILES) ? MEMORY_FILES : Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** This user's runs, with those that were killed and have left their sockets. */
    public static List<LiveRun> findRuns() {
        List<LiveRun> runs = new ArrayList<>();
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(path(), PREFIX + "*")) {
            folders.forEach(folder -> runs.addAll(runsIn(folder)));
        } catch (IOException e) {
            throw new TelemetryException("cannot list " + path() + " (" + e + "); check BLUEJAY_RUN_DIR");
        }
        runs.sort(Comparator.comparingLong(LiveRun::pid));
        return runs;
    }

    static Path socketIn(Path folder) {
        return folder.resolve(ProcessHandle.current().pid() + SOCKET_SUFFIX);
    }

    private static List<LiveRun> runsIn(Path folder) {
        List<LiveRun> runs = new ArrayList<>();
        try {
            if (isOursAlone(folder)) {
                try (DirectoryStream<Path> sockets = Files.newDirectoryStream(folder, "*" + SOCKET_SUFFIX)) {
                    for (Path socket : sockets) {
                        String pid = socket.getFileName().toString().replace(SOCKET_SUFFIX, "");
                        runs.add(new LiveRun(Long.parseLong(pid), socket));
                    }
                }
            }
        } catch (IOException | NumberFormatException _) {
            // Its run has ended meanwhile, or it is no run's.
        }
        return runs;
    }

    private static boolean isOursAlone(Path folder) throws IOException {
        PosixFileAttributes attributes = Files.readAttributes(folder, PosixFileAttributes.class, NOFOLLOW_LINKS);
        return attributes.isDirectory()
                && attributes.owner().equals(Files.getOwner(Path.of("/proc/self")))
                && attributes.permissions().equals(PosixFilePermissions.fromString("rwx------"));
    }
}
