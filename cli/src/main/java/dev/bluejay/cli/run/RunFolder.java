package dev.bluejay.cli.run;

import static dev.bluejay.cli.shell.LaunchException.attempt;

import dev.bluejay.cli.status.RunDirectory;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private folder for all the files of one run, Open MPI's too. It goes even if the launcher is killed outright. */
public final class RunFolder implements AutoCloseable {
    /** Its input is a pipe from the launcher, which ends when the launcher closes it or dies. */
    private static final String REMOVE_AT_END_OF_INPUT =
            "trap '' HUP INT QUIT TERM; read -r _; rm -rf \"$0\" 2>/dev/null || { sleep 2; rm -rf \"$0\"; }";

    private final Path path;
    private final Process remover;

    /** Takes charge of a folder that something else will make. */
    public RunFolder(Path path) {
        this.path = path;
        ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", REMOVE_AT_END_OF_INPUT, path.toString());
        remover =
                attempt("start a shell", shell.redirectOutput(Redirect.DISCARD).redirectErrorStream(true)::start);
    }

    public static RunFolder create() {
        Path parent = RunDirectory.path();
        return new RunFolder(
                attempt("make a folder in " + parent, () -> Files.createTempDirectory(parent, RunDirectory.PREFIX)));
    }

    public Path path() {
        return path;
    }

    public Path subfolder(String name) {
        return attempt("make a folder in " + path, () -> Files.createDirectories(path.resolve(name)));
    }

    public Path write(String name, String text) {
        Charset charset = Charset.forName(System.getProperty("native.encoding"));
        return attempt("write to " + path, () -> Files.writeString(path.resolve(name), text, charset));
    }

    /** Returns a link to the file, under the same name. */
    public Path link(Path file) {
        Path name = file.getFileName();
        return attempt("find " + name, () -> Files.createSymbolicLink(path.resolve(name), file.toRealPath()));
    }

    @Override
    public void close() throws IOException {
        remover.getOutputStream().close();
        remover.onExit().join();
    }
}
