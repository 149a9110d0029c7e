package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.status.RunDirectory;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private folder for all the files of one run, Open MPI's too. It goes even if the launcher is killed outright. */
public final class RunFolder implements AutoCloseable {
    /** Its input is a pipe from the launcher, which ends when the launcher closes it or dies. */
    private static final String JANITOR =
            "trap '' HUP INT QUIT TERM; read -r _; rm -rf \"$0\" 2>/dev/null || { sleep 2; rm -rf \"$0\"; }";

    private final Path path;
    private final Process janitor;

    public RunFolder() {
        this(create());
    }

    /** Takes charge of a folder that something else will make. */
    public RunFolder(Path path) {
        this.path = path;
        try {
            janitor = new ProcessBuilder("/bin/sh", "-c", JANITOR, path.toString())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw new LaunchException("start a shell", e);
        }
    }

    private static Path create() {
        Path parent = RunDirectory.path();
        try {
            return Files.createTempDirectory(parent, RunDirectory.PREFIX);
        } catch (IOException e) {
            throw new LaunchException("make a folder in " + parent, e);
        }
    }

    Path path() {
        return path;
    }

    public Path subfolder(String name) {
        try {
            return Files.createDirectories(path.resolve(name));
        } catch (IOException e) {
            throw new LaunchException("make a folder in " + path, e);
        }
    }

    public Path write(String name, String text) {
        try {
            return Files.writeString(path.resolve(name), text, Charset.forName(System.getProperty("native.encoding")));
        } catch (IOException e) {
            throw new LaunchException("write to " + path, e);
        }
    }

    /** Returns a link to the file, under the same name. */
    public Path link(Path file) {
        try {
            return Files.createSymbolicLink(path.resolve(file.getFileName()), file.toRealPath());
        } catch (IOException e) {
            throw new LaunchException("find " + file.getFileName(), e);
        }
    }

    @Override
    public void close() {
        try {
            janitor.getOutputStream().close();
        } catch (IOException e) {
            throw new LaunchException("remove " + path, e);
        }
        janitor.onExit().join();
    }
}
