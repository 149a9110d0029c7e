package dev.bluejay.cli.doctor;

import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.run.Installation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks of this machine's MPI. */
final class MpiChecks {
    static final String SUBJECT = "MPI";

    private static final Pattern VERSION = Pattern.compile("\\((?:Open MPI|OpenRTE)\\) (([0-9]{1,3})\\.\\S+)");
    private static final Pattern HYDRA_VERSION =
            Pattern.compile("(?s)(?:HYDRA|Intel\\(R\\) MPI).*?Version:?\\s+([\\w.]+)");
    private static final int OLDEST_MAJOR = 4;
    private static final int NEWEST_SHARED_MAJOR = 5;
    private static final String REMEDY = "; put Open MPI 4 or 5 on the PATH, or name an mpirun with --mpirun, which may"
            + " also be of the MPICH family, and on a cluster --dpu-mpirun";

    private MpiChecks() {}

    /** The launcher's MPI, and whether this installation has a library for it. */
    static List<Finding> checkForHosts(Launcher launcher) {
        String answer = launcher.askVersion();
        Matcher hydra = HYDRA_VERSION.matcher(answer);
        if (hydra.find()) {
            return List.of(
                    Finding.ok(SUBJECT, "the MPICH family, with Hydra " + hydra.group(1)), checkLibrary("mpich"));
        }
        Finding openMpi = judge(SUBJECT, launcher, answer);
        Matcher version = VERSION.matcher(answer);
        if (openMpi.verdict() != Finding.Verdict.OK || !version.find()) {
            return List.of(openMpi);
        }
        int major = Integer.parseInt(version.group(2));
        return List.of(openMpi, checkLibrary(major <= NEWEST_SHARED_MAJOR ? "openmpi" : "openmpi" + major));
    }

    static Finding checkForServers(Launcher launcher, String subject) {
        return judge(subject, launcher, launcher.askVersion());
    }

    private static Finding judge(String subject, Launcher launcher, String answer) {
        Matcher version = VERSION.matcher(answer);
        if (!version.find()) {
            return Finding.fail(
                    subject,
                    launcher.command() + " --version says '"
                            + answer.lines().findFirst().orElse("") + "'" + REMEDY);
        }
        String text = "Open MPI " + version.group(1);
        return Integer.parseInt(version.group(2)) >= OLDEST_MAJOR
                ? Finding.ok(subject, text)
                : Finding.fail(subject, text + REMEDY);
    }

    private static Finding checkLibrary(String family) {
        Path library = Installation.running().hostLibrary().resolveSibling("libbluejay-" + family + ".so");
        return Files.exists(library)
                ? Finding.ok("host library", library.toString())
                : Finding.fail(
                        "host library",
                        "there is no " + library + " for that MPI; run bluejay-rebuild /path/to/mpicc, or in a checkout"
                                + " scripts/setup with that mpicc on the PATH");
    }

    /** How a server would call it. */
    static Finding checkBindings() {
        Optional<Path> folder = Installation.mpiFolder();
        if (folder.isEmpty()) {
            return Finding.fail(
                    "MPI bindings", "found no libmpi.so to go with mpirun; put its folder in LD_LIBRARY_PATH");
        }
        return Finding.ok(
                "MPI bindings",
                Installation.mpiJar()
                        .filter(_ -> Files.exists(folder.get().resolve("libmpi_java.so")))
                        .map(Path::toString)
                        .orElse("no mpi.jar, so servers call libmpi through the Foreign Function API"));
    }
}
