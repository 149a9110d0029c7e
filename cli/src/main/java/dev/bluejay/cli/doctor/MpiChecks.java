package dev.bluejay.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.cli.run.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks of this machine's MPI. */
final class MpiChecks {
    static final String SUBJECT = "MPI";

    private static final Pattern VERSION = Pattern.compile("\\((?:Open MPI|OpenRTE)\\) (([0-9]{1,3})\\.\\S+)");
    private static final int OLDEST_MAJOR = 4;
    private static final String REMEDY =
            "; put Open MPI 4 or 5 on the PATH, or on a cluster name its mpirun with --mpirun and --dpu-mpirun";

    private MpiChecks() {}

    static Finding checkVersion(String mpirun) {
        try {
            Process process = new ProcessBuilder("timeout", "60", mpirun, "--version")
                    .redirectErrorStream(true)
                    .start();
            return judge(mpirun, new String(process.getInputStream().readAllBytes(), UTF_8));
        } catch (IOException e) {
            return Finding.fail(SUBJECT, e.getMessage() + REMEDY);
        }
    }

    static Finding judge(String mpirun, String answer) {
        Matcher version = VERSION.matcher(answer);
        if (!version.find()) {
            return Finding.fail(
                    SUBJECT,
                    mpirun + " --version says '" + answer.lines().findFirst().orElse("") + "'" + REMEDY);
        }
        String text = "Open MPI " + version.group(1);
        return Integer.parseInt(version.group(2)) >= OLDEST_MAJOR
                ? Finding.ok(SUBJECT, text)
                : Finding.fail(SUBJECT, text + REMEDY);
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
