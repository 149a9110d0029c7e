package dev.bluejay.server;

import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.event.Observer;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** All that the simulation knows of the engine: the calls that {@link Server} makes. */
public final class EngineSeam {
    private final Engine engine;

    public EngineSeam(Transport transport, Exchange exchange, MemorySegment staging, String secret) {
        this(transport, exchange, staging, secret, 1);
    }

    public EngineSeam(Transport transport, Exchange exchange, MemorySegment staging, String secret, int lanes) {
        Server.Settings settings = new Server.Settings(
                "fake",
                List.of(""),
                staging.byteSize(),
                Transport.DEFAULT_PEER_TIMEOUT,
                Server.Hosts.knowing(secret, lanes));
        engine = new Engine(transport, settings, exchange, staging, _ -> {}, Observer.NONE);
    }

    public int poll(long nowNs) {
        return engine.poll(nowNs);
    }

    public boolean isRunning() {
        return engine.load() == Engine.Load.RUNNING;
    }

    public boolean isIdle() {
        return engine.load() == Engine.Load.IDLE;
    }

    public void stopRun() {
        engine.stopRun();
    }

    public void abort(String cause) {
        engine.abort(cause);
    }

    public String abortCause() {
        return engine.abortCause();
    }

    public boolean hasStopped() {
        return engine.hasStopped();
    }
}
