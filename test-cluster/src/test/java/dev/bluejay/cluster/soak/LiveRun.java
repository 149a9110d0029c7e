package dev.bluejay.cluster.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bluejay.cli.status.RunDirectory;
import dev.bluejay.cluster.harness.Commands;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One {@code bluejay run} under way, as a stream of lines. Ranks write theirs to a named pipe, which reaches the soak
 * whole and when a link is cut, unlike what mpirun forwards. Closing it kills whatever is left of the run.
 */
final class LiveRun implements AutoCloseable {
    record Line(String text, long atNs) {}

    private static final int LOG_LINES = 40;
    private static final String RANK_VARIABLE = "OMPI_COMM_WORLD_RANK=";

    private final Path pipe =
            Files.createTempDirectory(RunDirectory.path(), "bluejay-soak").resolve("remarks");
    private final BlockingQueue<Line> lines = new LinkedBlockingQueue<>();
    private final Deque<String> log = new ArrayDeque<>();
    private final Set<ProcessHandle> processes = ConcurrentHashMap.newKeySet();
    private final Thread onShutdown = new Thread(this::end);
    private final RandomAccessFile pipeHolder;
    private final Process launcher;
    private final List<Thread> readers;

    LiveRun(Function<Path, ProcessBuilder> command) throws IOException {
        Commands.run("mkfifo", pipe.toString());
        // While this end is open, opening another does not block, and the reader sees no end.
        pipeHolder = new RandomAccessFile(pipe.toFile(), "rw");
        launcher = command.apply(pipe).redirectErrorStream(true).start();
        launcher.getOutputStream().close();
        Runtime.getRuntime().addShutdownHook(onShutdown);
        readers = List.of(
                read(new BufferedReader(new FileReader(pipe.toFile(), UTF_8))), read(launcher.inputReader(UTF_8)));
    }

    /** Waits a moment for the next line. */
    Optional<Line> poll() throws IOException, InterruptedException {
        if (!launcher.isAlive()) {
            pipeHolder.close();
        }
        Optional<Line> line = Optional.ofNullable(lines.poll(20, MILLISECONDS));
        line.map(Line::text)
                .filter(text -> !text.matches("soak \\d+ (round|posting|ways|holds).*"))
                .ifPresent(this::keep);
        return line;
    }

    /** Whether the launcher has exited, nothing holds its output open, and every line has been taken. */
    boolean hasEnded() {
        return !launcher.isAlive() && readers.stream().noneMatch(Thread::isAlive) && lines.isEmpty();
    }

    /** For ranks in {@code auto}, which have no other end. */
    void askToFinish() throws IOException {
        Files.createFile(enoughFile());
    }

    private Path enoughFile() {
        return Path.of(pipe + ".enough");
    }

    int status() {
        return launcher.exitValue();
    }

    /** The last lines that were not routine, after a moment in which an error can finish explaining itself. */
    List<String> lastWords() throws IOException, InterruptedException {
        long endNs = System.nanoTime() + SECONDS.toNanos(1);
        while (!hasEnded() && System.nanoTime() - endNs < 0) {
            var _ = poll();
        }
        return List.copyOf(log);
    }

    SortedMap<Integer, ProcessHandle> findServers() {
        return find("serve");
    }

    SortedMap<Integer, ProcessHandle> findRanks() {
        return find(pipe.toString());
    }

    /** The MPI processes below the launcher that have this argument, by their rank in their job. */
    private SortedMap<Integer, ProcessHandle> find(String argument) {
        SortedMap<Integer, ProcessHandle> found = new TreeMap<>();
        launcher.descendants().forEach(process -> {
            processes.add(process);
            if (List.of(process.info().arguments().orElse(new String[0])).contains(argument)) {
                mpiRankOf(process).ifPresent(number -> found.put(number, process));
            }
        });
        return found;
    }

    /** Holds for the processes that were there when servers or ranks were looked for. */
    void requireNothingLeft(Duration patience) throws InterruptedException {
        long endNs = System.nanoTime() + patience.toNanos();
        Set<ProcessHandle> left = new HashSet<>(processes);
        // A process with no footprint is only waiting to be reaped.
        while (true) {
            left.removeIf(process -> !process.isAlive() || Footprint.of(process).isEmpty());
            if (left.isEmpty()) {
                return;
            }
            if (System.nanoTime() - endNs > 0) {
                throw new SoakFailure("the run has left processes behind: "
                        + left.stream()
                                .map(process -> process.pid() + " "
                                        + process.info().command().orElse(""))
                                .toList());
            }
            Thread.sleep(50);
        }
    }

    @Override
    public void close() throws IOException {
        Runtime.getRuntime().removeShutdownHook(onShutdown);
        end();
        pipeHolder.close();
    }

    private void end() {
        launcher.descendants().forEach(processes::add);
        // A gentle signal first lets the launcher remove its files.
        launcher.toHandle().destroy();
        launcher.onExit().completeOnTimeout(launcher, 15, SECONDS).join();
        launcher.destroyForcibly();
        processes.forEach(ProcessHandle::destroyForcibly);
        pipe.toFile().delete();
        enoughFile().toFile().delete();
        pipe.getParent().toFile().delete();
    }

    private void keep(String line) {
        log.add(line);
        if (log.size() > LOG_LINES) {
            log.remove();
        }
    }

    private Thread read(BufferedReader reader) {
        return Thread.ofPlatform().daemon().start(() -> {
            try (reader) {
                for (String text = reader.readLine(); text != null; text = reader.readLine()) {
                    lines.add(new Line(text, System.nanoTime()));
                }
            } catch (IOException e) {
                lines.add(new Line("the soak cannot read the run's output: " + e, System.nanoTime()));
            }
        });
    }

    private static Optional<Integer> mpiRankOf(ProcessHandle process) {
        try {
            String environment = Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1);
            return Stream.of(environment.split("\0", -1))
                    .filter(entry -> entry.startsWith(RANK_VARIABLE))
                    .map(entry -> Integer.valueOf(entry.substring(RANK_VARIABLE.length())))
                    .findFirst();
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
