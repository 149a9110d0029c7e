package dev.bluejay.server;

import static java.util.stream.Collectors.joining;

import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.ExchangeException;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.mpi.Binding;
import dev.bluejay.server.mpi.MpiExchange;
import dev.bluejay.server.observe.TelemetryChannel;
import dev.bluejay.server.observe.status.StatusService;
import dev.bluejay.server.session.BluejayWire;
import dev.bluejay.server.session.ClassicWire;
import dev.bluejay.server.session.WireFormat;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import dev.bluejay.transport.TransportKind;
import dev.bluejay.transport.TransportKind.Trait;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server rank on the real transport, MPI and clock. */
public final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    /** A little longer than a session lingers. */
    private static final long TERMINATION_TIMEOUT_S = 3;

    /**
     * How to serve.
     *
     * @param endpoints where to listen; the provider chooses whatever is left out of each
     * @param peerTimeout how long a peer may be out of reach before it counts as lost
     */
    public record Settings(
            String provider, List<String> endpoints, long stagingBytes, Duration peerTimeout, Hosts hosts) {}

    /** Which hosts a server takes, and what they speak. */
    public interface Hosts {
        WireFormat wireFor(int server, int servers, List<Address> addresses);

        static Hosts knowing(String secret, int lanes) {
            return (server, _, addresses) -> new BluejayWire(server, secret, addresses, lanes);
        }

        static Hosts classic() {
            return (server, servers, _) -> new ClassicWire(server, servers);
        }
    }

    private final Settings settings;
    private final Telemetry telemetry;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean serving;
    private volatile boolean stopRequested;
    private volatile boolean terminating;

    public Server(Settings settings, Telemetry telemetry) {
        this.telemetry = telemetry;
        this.settings = settings;
    }

    /**
     * Serves until every rank of the run has finished or been lost, or until {@link #requestStop} on server 0.
     *
     * @throws ExchangeException if another server is lost; the process must then exit
     */
    public void run() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::terminate, "terminate"));
        try (Transport transport = NativeTransport.open(settings.provider(), settings.peerTimeout())) {
            MpiExchange exchange = startExchange();
            Engine engine = startEngine(transport, exchange);
            // This also waits for the servers that are slower to start, which must not seem silent.
            String endpoints = engine.addresses.stream().map(Address::endpoint).collect(joining("\n"));
            engine.onServersKnown(exchange.shareWithAll(endpoints).stream()
                    .map(text -> text.lines().toList())
                    .toList());
            LOG.info("server {} takes lanes at {}", exchange.server(), engine.addresses);
            telemetry.onEvent(new ServerEvent(
                    ServerEvent.Kind.LISTENING,
                    exchange.server(),
                    engine.addresses.getFirst().toString()));
            startWarmUp();
            serve(engine, transport, exchange);
        } finally {
            ended.countDown();
        }
    }

    /** May be called from any thread. */
    public void requestStop() {
        stopRequested = true;
    }

    /** On SIGTERM, gives the engine's thread the time to fail its requests and release everything. */
    private void terminate() {
        terminating = true;
        try {
            if (serving && !ended.await(TERMINATION_TIMEOUT_S, TimeUnit.SECONDS)) {
                LOG.warn("exiting with sessions still open");
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private static MpiExchange startExchange() {
        // bin/bluejay finds the folder, since the class path and the library path depend on it too.
        Path folder = Path.of(System.getProperty("bluejay.mpi.folder", ""));
        MpiExchange exchange =
                MpiExchange.start(Binding.parse(System.getenv(Binding.VARIABLE)), folder, System::nanoTime);
        LOG.info("server {} calls {}", exchange.server(), exchange.describe());
        return exchange;
    }

    private Engine startEngine(Transport transport, Exchange exchange) {
        MemorySegment staging = HugePages.allocate(settings.stagingBytes());
        // Where nothing is pinned, pages that no chunk reaches need never exist.
        if (TransportKind.has(settings.provider(), Trait.RDMA)) {
            HugePages.touch(staging);
        }
        Engine engine = new Engine(transport, exchange, staging, settings, telemetry);
        HugePages.discard(staging.asSlice(engine.staging.bytes()));
        return engine;
    }

    /** The first real job stops it. Its ranks would confuse a detailed log, so there it is left out. */
    private void startWarmUp() {
        if (!LOG.isDebugEnabled()) {
            Thread.ofPlatform().daemon().name("warm-up").start(() -> {
                WarmUp.giveWay();
                WarmUp.run(() -> !telemetry.hasSeenAJob());
            });
        }
    }

    private void serve(Engine engine, Transport transport, MpiExchange exchange) {
        serving = true;
        TelemetryChannel channel = new TelemetryChannel(engine.mailbox);
        try (Watchdog watchdog = new Watchdog(exchange.server(), settings.peerTimeout())) {
            drive(engine, telemetry.serveStatus(engine, channel, LOG::warn), transport, watchdog);
        }
        LOG.info(
                "server {} has completed {} jobs",
                exchange.server(),
                telemetry.jobs().completed());
        if (engine.shutdown.abortCause() == null) {
            finish(engine, channel, exchange);
        } else if (!terminating) {
            throw new ExchangeException("server " + exchange.server() + " cannot go on without the others");
        }
    }

    /** Ending MPI waits for server 0, which may spend a whole time-out on a server that has no trace to give. */
    private void finish(Engine engine, TelemetryChannel channel, MpiExchange exchange) {
        try (Watchdog _ = new Watchdog(exchange.server(), settings.peerTimeout().multipliedBy(3))) {
            telemetry.collectTrace(channel, settings.peerTimeout(), () -> engine.poll(System.nanoTime()));
            exchange.finish();
        }
    }

    private void drive(Engine engine, StatusService status, Transport transport, Watchdog watchdog) {
        IdleStrategy idleStrategy = new IdleStrategy(transport);
        while (!engine.shutdown.isComplete()) {
            long nowNs = System.nanoTime();
            if (terminating) {
                engine.shutdown.abort("server " + engine.mailbox.server()
                        + " was told to terminate, by a user or by an mpirun that has lost a server");
            } else if (stopRequested) {
                engine.stopRun();
            }
            watchdog.onPolled();
            int work = engine.poll(nowNs);
            if (engine.shutdown.isServing()) {
                status.poll(nowNs);
            }
            if (work == 0) {
                idleStrategy.idle(engine.load(), engine.quietNs());
            }
        }
    }
}
