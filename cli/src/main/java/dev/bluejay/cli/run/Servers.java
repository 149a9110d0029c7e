package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Mpirun;
import dev.bluejay.cli.status.StatusRelay;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.observe.proto.RunStatus;
import dev.bluejay.server.observe.proto.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * The launcher's hold on a run's servers. Their events say where they listen and what is lost, and the end of their input stops them.
 */
public final class Servers implements AutoCloseable {
    /** The option of {@code bluejay serve} that ties it to its input. */
    public static final String LIFELINE_OPTION = "--lifeline";

    /** The option that has it print its events for a launcher to read. */
    public static final String EVENTS_OPTION = "--events";

    /**
     * Whatever is chosen for the program, the loss of one server must end the others, or hosts would hang. And a server
     * yields when it has nothing to do, whereas Open MPI would also yield while it has chunks to move.
     */
    public static final Map<String, String> MPI_VARIABLES = Map.of(
            "OMPI_MCA_orte_enable_recovery", "0",
            "PRTE_MCA_state_base_recoverable", "0",
            "PRTE_MCA_state_base_continuous", "0",
            "OMPI_MCA_mpi_yield_when_idle", "0");

    /** What mpirun puts before each line: nothing, unless it is told to tag or time its output. */
    private static final Pattern TAG = Pattern.compile("([^<]{0,200}<std(out|err)>: ?)?");

    /** Generous, since JVMs under emulation take many seconds. */
    private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

    static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    /** For mpirun to end the other servers after one has failed. Across a cut link it would wait for ever. */
    private static final Duration COLLAPSE_TIMEOUT = Duration.ofSeconds(5);

    /** For an event to pass through mpirun. */
    private static final Duration NEWS_TIMEOUT = Duration.ofMillis(500);

    private final Mpirun job;
    private final ServersLog log;
    private final String mpirunName;
    private final Losses losses;
    private final StatusRelay relay = new StatusRelay();
    private final CompletableFuture<Void> lostOrSilent = new CompletableFuture<>();
    private final CompletableFuture<Void> firstLoss = new CompletableFuture<>();
    private final CompletableFuture<Void> outputRead = new CompletableFuture<>();
    private final CompletableFuture<List<String>> addresses = new CompletableFuture<>();

    // These belong to the thread that reads the output.
    private final SortedMap<Integer, String> addressByServer = new TreeMap<>();
    private boolean warnedOfSpans;

    /** For what {@code terse} means, see {@link ServersLog}. */
    Servers(ProcessBuilder mpirun, Site site, Duration peerTimeout, boolean terse) {
        log = new ServersLog(terse);
        mpirunName = site.describeServersMpirun();
        losses = new Losses(peerTimeout);
        job = new Mpirun(mpirun.redirectErrorStream(true));
        Thread.ofPlatform().daemon().name("servers-output").start(() -> readOutput(site.serverCount()));
    }

    /** What a server runs. With no addresses it chooses its own. */
    public static RankScript script(Installation installation, ServerSetup setup, List<String> addresses) {
        List<String> command =
                new ArrayList<>(List.of(installation.command().toString(), "serve", LIFELINE_OPTION, EVENTS_OPTION));
        command.addAll(setup.options());
        addresses.forEach(address -> command.add("--address=" + address));
        return new RankScript(Map.of(), command);
    }

    public static void warnOfLostSpans(ServerEvent event) {
        LoggerFactory.getLogger(Servers.class).warn("spans are being lost: {}", event.detail());
    }

    /** Waits until all servers listen, and returns their addresses by number. */
    List<String> awaitAddresses() {
        List<String> list = addresses
                .completeOnTimeout(List.of(), START_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (list.isEmpty()) {
            throw new LaunchException(
                    job.endsWithin(Duration.ofSeconds(1))
                            ? "the servers did not start: "
                                    + log.findCause().orElse(mpirunName + " ended with status " + job.awaitExit())
                            : "the servers did not start in " + START_TIMEOUT.toSeconds() + " s");
        }
        return list;
    }

    /** Waits until a rank or server is lost or all servers have gone, and returns whether anything went wrong. */
    boolean awaitLoss() {
        CompletableFuture.anyOf(firstLoss, outputRead).join();
        return !losses.isEmpty() || job.awaitExit() != 0;
    }

    /** Waits until the servers have gone, however long they serve, and returns whether they failed. */
    boolean awaitFailure() {
        lostOrSilent.join();
        if (!job.endsWithin(losses.includeAServer() ? COLLAPSE_TIMEOUT : STOP_TIMEOUT)) {
            job.kill();
        }
        return job.awaitExit() != 0 || losses.includeAServer();
    }

    RunStatus status() {
        return relay.status(job::tell);
    }

    /** What the servers have traced. Only for servers that have been stopped. */
    List<Timeline> trace() {
        return relay.trace();
    }

    boolean hasLostAServer() {
        return losses.includeAServer();
    }

    void awaitNewsOfALostServer() {
        lostOrSilent
                .copy()
                .completeOnTimeout(null, NEWS_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Asks the servers to stop, if they have not by themselves. */
    void stopWithin(Duration timeout) {
        job.closeInput();
        if (!job.endsWithin(timeout)) {
            job.close();
        }
        outputRead.completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
    }

    /** Ends them at once. */
    void kill() {
        log.onEnd();
        job.kill();
    }

    /** What has gone wrong first, if anything. */
    Optional<String> describeFailure() {
        return losses.describeFirst()
                .or(() -> job.exitStatus()
                        .filter(status -> status != 0)
                        .map(status -> "the servers failed: " + mpirunName + " ended with status " + status));
    }

    @Override
    public void close() {
        job.close();
    }

    private void readOutput(int servers) {
        try {
            job.readOutput(line -> onLine(line, servers));
        } finally {
            addresses.complete(List.of());
            lostOrSilent.complete(null);
            outputRead.complete(null);
        }
    }

    private void onLine(String line, int servers) {
        Optional<ServerEvent> event = ServerEvent.parse(line);
        String forUser = event.isEmpty() ? line : line.substring(0, line.indexOf(ServerEvent.MARK));
        if (event.isEmpty() || !TAG.matcher(forUser).matches()) {
            log.add(forUser);
        }
        event.ifPresent(found -> onEvent(found, servers));
    }

    private void onEvent(ServerEvent event, int servers) {
        switch (event.kind()) {
            case LISTENING -> {
                addressByServer.put(event.subject(), event.detail());
                if (addressByServer.size() == servers) {
                    log.onListening();
                    addresses.complete(List.copyOf(addressByServer.values()));
                }
            }
            case RANK_LOST, SERVER_LOST, EXITED -> {
                losses.add(event, System.nanoTime());
                firstLoss.complete(null);
                if (losses.includeAServer()) {
                    log.onEnd();
                    lostOrSilent.complete(null);
                }
            }
            case SPANS_LOST -> {
                // All servers have the same collector.
                if (!warnedOfSpans) {
                    warnOfLostSpans(event);
                }
                warnedOfSpans = true;
            }
            case STATUS -> relay.onStatus(event);
            case TIMELINE -> relay.onTimeline(event);
        }
    }
}
