package dev.bluejay.server;

import dev.bluejay.server.exchange.Exchange;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** All that the simulation knows of the engine: the calls that {@link Server} makes. */
public final class EngineSeam {
    private final Engine engine;

    public EngineSeam(Transport transport, Exchange exchange, MemorySegment staging, String secret) {
        engine = new Engine(transport, List.of(""), Server.Hosts.knowing(secret, 1), exchange, staging);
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

    public boolean hasStopped() {
        return engine.hasStopped();
    }
}
