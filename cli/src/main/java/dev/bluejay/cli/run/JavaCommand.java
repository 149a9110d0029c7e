package dev.bluejay.cli.run;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.RawText;
import dev.bluejay.cli.shell.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Completes a {@code java} command line with what mpi.jar and the Java client need, much as mpirun does. */
final class JavaCommand {
    private static final Set<String> CLASS_PATH_OPTIONS = Set.of("-cp", "-classpath", "--class-path");

    private JavaCommand() {}

    static RankScript script(Installation installation, List<String> arguments, Path folder) {
        String jars = installation.clientJars().stream().map(Path::toString).collect(joining(":"));
        List<String> options = List.of(
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                // A JVM that is killed would leave its counters' file behind.
                "-XX:+PerfDisableSharedMem",
                "-Djava.library.path=" + System.getProperty("java.library.path"));
        return RankScript.of(
                        installation.java().toString(), Shell.concat(options, extendClassPath(arguments, jars, folder)))
                .with(RankScript.CLASS_PATH, jars)
                // UCX and PSM would take over SIGSEGV, which a JVM needs.
                .with("UCX_ERROR_SIGNALS", "")
                .with("IPATH_NO_BACKTRACE", "1")
                .with("HFI_NO_BACKTRACE", "1");
    }

    /**
     * Looks only at the JVM's options, which end at the first word that is neither an option nor a long one's value.
     */
    private static List<String> extendClassPath(List<String> arguments, String jars, Path folder) {
        List<String> extended = new ArrayList<>(arguments);
        String previous = "";
        for (int i = 0; i < arguments.size(); i++) {
            String word = arguments.get(i);
            if (previous.equals("-jar")) {
                // -jar would shut out every other class path.
                extended.set(i - 1, "--class-path=" + word + ":" + jars);
                extended.set(i, mainClassOf(folder.resolve(RawText.path(word))));
                break;
            }
            if (CLASS_PATH_OPTIONS.contains(previous) || word.startsWith("--class-path=")) {
                extended.set(i, word + ":" + jars);
            } else if (!word.startsWith("-") && !previous.matches("--[^=]+")) {
                break;
            }
            previous = word;
        }
        return extended;
    }

    private static String mainClassOf(Path jar) {
        try (JarFile file = new JarFile(jar.toFile())) {
            Manifest manifest = file.getManifest();
            String name = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            if (name == null) {
                throw new LaunchException("cannot run " + jar + ": its manifest names no Main-Class");
            }
            return name;
        } catch (IOException e) {
            throw new LaunchException("read " + jar, e);
        }
    }
}
