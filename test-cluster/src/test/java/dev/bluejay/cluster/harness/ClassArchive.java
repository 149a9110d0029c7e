package dev.bluejay.cluster.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A CDS archive of the classes in some jars, loaded and linked ahead of time. Starting JVMs is most of what the tests
 * do, and it halves that work.
 */
public record ClassArchive(Path file, String jars) {
    /** A JVM takes an archive only if it has the options that made it. */
    private static final List<String> JVM = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1");

    private static final Duration DEADLINE = Duration.ofMinutes(3);

    /** The options of a JVM that has the jars and this folder of classes, and uses the archive if that is fresh. */
    public List<String> options(Path classes) {
        List<String> options = new ArrayList<>(JVM);
        if (isFresh()) {
            options.addAll(List.of("-XX:SharedArchiveFile=" + file, "-Xlog:cds=off", "-Xlog:aot=off"));
        }
        options.addAll(List.of("-cp", jars + ":" + classes));
        return options;
    }

    /** Whether it was made after the last build. */
    public boolean isFresh() {
        return Checkout.list(Checkout.INSTALLATION.resolve("lib")).stream()
                .filter(each -> each.toString().endsWith(".jar"))
                .allMatch(jar -> jar.toFile().lastModified() < file.toFile().lastModified());
    }

    /** Makes it of what all the JVMs of this command load. */
    public void makeFrom(ProcessBuilder training) {
        try {
            Path folder = Checkout.newFolder();
            training.environment().put("JDK_JAVA_OPTIONS", "'-XX:DumpLoadedClassList=" + folder + "/%p'");
            Running.run(training, DEADLINE).assertSucceeded();
            Set<String> classes = new LinkedHashSet<>();
            for (Path list : Checkout.list(folder)) {
                // Each JVM numbers its classes. Only those of custom loaders, which name a source, need that.
                try (Stream<String> lines = Files.lines(list)) {
                    lines.filter(line -> !line.contains(" source: "))
                            .forEach(line -> classes.add(line.replaceFirst(" id: \\d+$", "")));
                }
            }
            Path made = folder.resolve("archive");
            ProcessBuilder dump =
                    new ProcessBuilder(Checkout.JAVA, "-Xshare:dump", "-XX:+AOTClassLinking", "-cp", jars);
            dump.command().addAll(JVM);
            dump.command().add("-XX:SharedClassListFile=" + Files.write(folder.resolve("all"), classes));
            dump.command().add("-XX:SharedArchiveFile=" + made);
            Running.run(dump, DEADLINE).assertSucceeded();
            Files.move(made, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
