package dev.bluejay.server;

import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.observe.ServerIdentity;
import dev.bluejay.server.observe.TelemetryChannel;
import dev.bluejay.server.observe.status.StatusService;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** All that the tests know of the engine: the calls that {@link Server} makes. */
public final class EngineSeam {
    private final Engine engine;
    private final StatusService status;

    public EngineSeam(Transport transport, Exchange exchange, MemorySegment staging, String secret, int lanes) {
        this(transport, exchange, staging, secret, lanes, _ -> {}, _ -> {});
    }

    EngineSeam(
            Transport transport,
            Exchange exchange,
            MemorySegment staging,
            String secret,
            int lanes,
            Consumer<String> waitLog,
            Consumer<ServerEvent> events) {
        Server.Settings settings = new Server.Settings(
                "fake",
                List.of(""),
                staging.byteSize(),
                Transport.DEFAULT_PEER_TIMEOUT,
                Server.Hosts.knowing(secret, lanes));
        Telemetry telemetry = new Telemetry(
                new ServerIdentity(exchange.server(), exchange.servers(), "fake", "run"),
                new Telemetry.Settings(null, false, false),
                () -> 0,
                events);
        engine = new Engine(transport, exchange, staging, settings, telemetry);
        engine.onServersKnown(IntStream.range(0, exchange.servers())
                .mapToObj(server -> List.of("server-" + server))
                .toList());
        status = telemetry.serveStatus(engine, new TelemetryChannel(engine.mailbox), waitLog);
    }

    public int poll(long nowNs) {
        int work = engine.poll(nowNs);
        if (engine.shutdown.isServing()) {
            status.poll(nowNs);
        }
        return work;
    }

    public boolean isRunning() {
        return engine.load() == Engine.Load.RUNNING;
    }

    public boolean isIdle() {
        return engine.load() == Engine.Load.IDLE;
    }

    public boolean isVoting() {
        return engine.load() == Engine.Load.VOTING;
    }

    public boolean keepsVotes() {
        return !engine.ballots.areSettled();
    }

    public long quietNs() {
        return engine.quietNs();
    }

    public void stopRun() {
        engine.stopRun();
    }

    public void abort(String cause) {
        engine.shutdown.abort(cause);
    }

    public String abortCause() {
        return engine.shutdown.abortCause();
    }

    public boolean hasStopped() {
        return engine.shutdown.isComplete();
    }
}
