package dev.bluejay.cli.shell;

import static dev.bluejay.cli.shell.LaunchException.attempt;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A running mpirun. Closing it ends it and its ranks. */
public final class Mpirun implements AutoCloseable {
    /** mpirun gives its ranks a second between signals. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** What Open MPI or Hydra gives a rank. */
    private static final Pattern RANK_VARIABLE = Pattern.compile("(OMPI_COMM_WORLD_RANK|MPI_LOCALRANKID)=");

    private final Process process;

    /** The job is told to end when the calling thread does, and so if the launcher is killed outright. */
    public Mpirun(ProcessBuilder mpirun) {
        mpirun.command(RawText.startable(Shell.concat(List.of("setpriv", "--pdeathsig", "TERM"), mpirun.command())));
        process = attempt("start mpirun", mpirun::start);
    }

    /** Hands over the lines of the job's output, until it ends. */
    public void readOutput(Consumer<String> reader) {
        process.inputReader().lines().forEach(reader);
    }

    /** Gives the job's first rank a line of input. */
    public void tell(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.US_ASCII));
        process.getOutputStream().flush();
    }

    public void closeInput() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            // A line that came too late for a job that has ended is no failure.
            if (!endsWithin(GRACE)) {
                throw new LaunchException("close the input of mpirun", e);
            }
        }
    }

    /** Whether a rank, or a process that one has started, is running below this mpirun. */
    public boolean hasLocalRanks() {
        return process.descendants().anyMatch(Mpirun::isRank);
    }

    public int awaitExit() {
        return process.onExit().join().exitValue();
    }

    /** None while it runs. */
    public Optional<Integer> exitStatus() {
        return process.isAlive() ? Optional.empty() : Optional.of(process.exitValue());
    }

    public boolean endsWithin(Duration timeout) {
        return process.onExit()
                .thenApply(_ -> true)
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void close() {
        end(ProcessHandle::destroy);
    }

    /** For an mpirun that is stuck in ending its job. Asked again, it would crash with a stack trace. */
    public void kill() {
        end(ProcessHandle::destroyForcibly);
    }

    private static boolean isRank(ProcessHandle process) {
        try {
            Path variables = Path.of("/proc", Long.toString(process.pid()), "environ");
            return RANK_VARIABLE
                    .matcher(Files.readString(variables, StandardCharsets.ISO_8859_1))
                    .find();
        } catch (IOException _) {
            // Unless it has ended, it keeps its variables to itself, which no daemon of mpirun does.
            return process.info().command().isPresent();
        }
    }

    private void end(Consumer<ProcessHandle> signal) {
        if (!process.isAlive()) {
            return;
        }
        // Once mpirun has gone, nothing says whose children its ranks were.
        List<ProcessHandle> ranks = process.descendants().toList();
        signal.accept(process.toHandle());
        if (!endsWithin(GRACE)) {
            process.toHandle().destroyForcibly();
        }
        ranks.forEach(ProcessHandle::destroyForcibly);
        endsWithin(GRACE);
    }
}
