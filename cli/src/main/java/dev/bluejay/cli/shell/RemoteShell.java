package dev.bluejay.cli.shell;

import static dev.bluejay.cli.shell.LaunchException.attempt;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A shell on another machine that takes its commands from us. They appear on no command line, and it ends with its
 * input, however the launcher does.
 */
public final class RemoteShell implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    /** Tells our lines from those of a command, and from the greetings of a login. */
    private final String mark = UUID.randomUUID().toString();

    private final Process process;

    /** The command ends in {@code /bin/sh}. */
    public RemoteShell(List<String> command) {
        process = attempt("run " + command.getFirst(), new ProcessBuilder(command).redirectErrorStream(true)::start);
    }

    /** Runs commands in the shell itself, so that its settings last. One that takes too long costs the shell. */
    public synchronized CommandResult run(String script, Duration timeout) {
        CompletableFuture<Boolean> answered =
                new CompletableFuture<Boolean>().completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS);
        CompletableFuture<Void> _ = answered.thenAccept(inTime -> {
            if (!inTime) {
                kill();
            }
        });
        send("echo; echo %s\n{ %s\n} </dev/null 2>&1; printf '\\n%%s %%s\\n' %s $?\n".formatted(mark, script, mark));
        CommandResult result = receive();
        return answered.complete(true)
                ? result
                : new CommandResult(OptionalInt.empty(), List.of("no answer in " + timeout.toSeconds() + " s"));
    }

    @Override
    public void close() {
        closeAll(List.of(this));
    }

    /** Tells it to end, and waits for nothing. Behind an ssh that has gone, a shell sees the end of its input. */
    public void abandon() {
        process.toHandle().destroy();
        CompletableFuture<Process> _ = end();
    }

    /** Tells all to end before it waits for any, so that they share one time-out. */
    public static void closeAll(List<RemoteShell> shells) {
        CompletableFuture.allOf(shells.stream().map(RemoteShell::end).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        shells.forEach(RemoteShell::kill);
    }

    private CompletableFuture<Process> end() {
        try {
            process.getOutputStream().close();
        } catch (IOException _) {
            // It has ended already.
        }
        return process.onExit();
    }

    private void send(String text) {
        try {
            Writer input = process.outputWriter();
            input.write(text);
            input.flush();
        } catch (IOException _) {
            // It has ended, and its output says why.
        }
    }

    private CommandResult receive() {
        List<String> lines = new ArrayList<>();
        try {
            BufferedReader output = process.inputReader();
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.equals(mark)) {
                    lines.clear();
                } else if (line.startsWith(mark)) {
                    // A line break comes before the last mark, in case the output ends with none.
                    if (lines.getLast().isEmpty()) {
                        lines.removeLast();
                    }
                    int status = Integer.parseInt(line.substring(mark.length()).strip());
                    return new CommandResult(OptionalInt.of(status), lines);
                } else {
                    lines.add(line);
                }
            }
        } catch (IOException e) {
            lines.add(e.toString());
        }
        return new CommandResult(OptionalInt.empty(), lines.isEmpty() ? List.of("the connection has closed") : lines);
    }

    /** A proxy of ssh would hold its output open. */
    private void kill() {
        if (process.isAlive()) {
            List<ProcessHandle> helpers = process.descendants().toList();
            process.toHandle().destroyForcibly();
            helpers.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
