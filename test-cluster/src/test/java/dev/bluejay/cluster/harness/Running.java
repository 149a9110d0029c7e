package dev.bluejay.cluster.harness;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A command under way. Closing it kills whatever is left of it. */
public final class Running implements AutoCloseable {
    private final Path out;
    private final Path err;
    private final Process process;
    private final Duration deadline;

    public Running(ProcessBuilder command, Duration deadline) {
        this.deadline = deadline;
        try {
            out = Files.createTempFile("bluejay-test", ".out");
            err = Files.createTempFile("bluejay-test", ".err");
            process = command.redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command to its end, with no input. */
    public static Result run(ProcessBuilder command, Duration deadline) {
        try (Running running = new Running(command, deadline)) {
            return running.finish("");
        }
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** The processes below this one that have this word among their arguments. */
    public List<ProcessHandle> descendantsWith(String argument) {
        return process.descendants()
                .filter(each ->
                        List.of(each.info().arguments().orElse(new String[0])).contains(argument))
                .toList();
    }

    /** The process of a server that is running. */
    public ProcessHandle server(int number) {
        return descendantsWith("serve").stream()
                .filter(each -> read(Path.of("/proc/" + each.pid() + "/environ"))
                        .contains("OMPI_COMM_WORLD_RANK=" + number + "\0"))
                .findFirst()
                .orElseThrow();
    }

    /** In auto they start after the program. */
    public void awaitServers(int count) {
        await().atMost(deadline).until(() -> jvmsOfServers() == count || !process.isAlive());
    }

    /** Waits until the output holds this text, and returns all of it. */
    public String awaitOutput(String text) {
        return awaitText(out, text);
    }

    public void awaitErrors(String text) {
        awaitText(err, text);
    }

    /** bin/bluejay and its subshells have the same arguments. */
    private long jvmsOfServers() {
        return descendantsWith("serve").stream()
                .filter(each -> each.info().command().orElse("").endsWith("/java"))
                .count();
    }

    private String awaitText(Path file, String text) {
        await().atMost(deadline).until(() -> read(file).contains(text) || !process.isAlive());
        String output = read(file);
        if (!output.contains(text)) {
            throw new AssertionError("no '" + text + "' from " + finish(""));
        }
        return output;
    }

    /** Gives the command a line of input, and lets it go on. */
    public void tell(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives the command this input, and waits for its end. */
    public Result finish(String input) {
        try {
            process.getOutputStream().write(input.getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().close();
            if (!process.waitFor(deadline.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new AssertionError("after " + deadline + ", gave up on " + new Result(-1, read(out), read(err)));
            }
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
        return new Result(process.exitValue(), read(out), read(err));
    }

    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        // A gentle signal first lets a launcher remove its files.
        process.destroy();
        process.onExit().completeOnTimeout(process, 15, TimeUnit.SECONDS).join();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        try {
            Files.delete(out);
            Files.delete(err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
