package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.shell.LaunchException;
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
final class RemoteShell implements AutoCloseable {
    /** Long, since a run's processes on a machine end with its shell. */
    private static final Duration SILENCE = Duration.ofMinutes(10);

    static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    /** Tells our lines from those of a command, and from the greetings of a login. */
    private final String mark = UUID.randomUUID().toString();

    private final RemoteMachine machine;
    private final Process process;

    RemoteShell(RemoteMachine machine, Ssh ssh) {
        this.machine = machine;
        try {
            process = new ProcessBuilder(ssh.shell(machine, SILENCE))
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            throw new LaunchException("run " + ssh.words().getFirst(), e);
        }
    }

    /** Runs commands in the shell itself, so that its settings last. One that takes too long costs the shell. */
    synchronized CommandResult run(String script, Duration timeout) {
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
                : new CommandResult(
                        machine, OptionalInt.empty(), List.of("no answer in " + timeout.toSeconds() + " s"));
    }

    @Override
    public void close() {
        closeInput();
        closeWithin(CLOSE_TIMEOUT);
    }

    /** Tells the shell to end. */
    void closeInput() {
        try {
            process.getOutputStream().close();
        } catch (IOException _) {
            // It has ended already.
        }
    }

    void closeWithin(Duration timeout) {
        process.onExit()
                .completeOnTimeout(process, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        kill();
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
                    return finish(
                            lines,
                            Integer.parseInt(line.substring(mark.length()).strip()));
                } else {
                    lines.add(line);
                }
            }
        } catch (IOException e) {
            lines.add(e.toString());
        }
        return new CommandResult(
                machine, OptionalInt.empty(), lines.isEmpty() ? List.of("the connection has closed") : lines);
    }

    /** A line break comes before the last mark, in case the output ends with none. */
    private CommandResult finish(List<String> lines, int status) {
        if (lines.getLast().isEmpty()) {
            lines.removeLast();
        }
        return new CommandResult(machine, OptionalInt.of(status), lines);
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
