package dev.bluejay.server.sim;

import dev.bluejay.server.EngineSeam;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.MemorySegment;

/** One real engine with its fakes, driven as a server drives it. */
final class Node {
    static final String SECRET = "simulated";

    private final Trace trace;
    private final StagingLedger ledger;
    private final FakeTransport transport;
    private final FakeExchange exchange;
    private final EngineSeam engine;
    private boolean stopRequested;
    private boolean exited;

    Node(int server, MemorySegment staging, FakeMpi mpi, Baton baton, Dice dice, Trace trace) {
        this.trace = trace;
        ledger = new StagingLedger(staging, trace);
        transport = new FakeTransport(dice, trace, staging, ledger);
        exchange = new FakeExchange(server, mpi, ledger, baton, dice, trace);
        engine = new EngineSeam(transport, exchange, staging, SECRET);
    }

    FakeTransport transport() {
        return transport;
    }

    void requestStop() {
        stopRequested = true;
    }

    boolean hasExited() {
        return exited;
    }

    void step(long nowNs) {
        if (exchange.blockedIn() != null) {
            exchange.resumeIfAllHaveCalled();
        } else if (!exited) {
            poll(nowNs);
        }
    }

    @Override
    public String toString() {
        String state = engine.isRunning() ? "is running" : engine.isIdle() ? "is idle" : "awaits a verdict";
        if (exchange.blockedIn() != null) {
            state = "is blocked in " + exchange.blockedIn();
        }
        return "server " + exchange.server() + " " + (exited ? "has exited" : state);
    }

    private void poll(long nowNs) {
        if (stopRequested) {
            engine.stopRun();
        }
        if (engine.poll(nowNs) > 0) {
            trace.add(Event.ENGINE_WORKED);
        }
        exited = engine.hasStopped();
        if ((exited || !engine.isRunning()) && (ledger.hasLoans() || exchange.hasOpenCollectives())) {
            throw new Violation(this + ", but has a transfer or a collective open");
        }
        if (exited) {
            trace.add(Event.STOPPED);
            transport.close();
        }
    }
}
