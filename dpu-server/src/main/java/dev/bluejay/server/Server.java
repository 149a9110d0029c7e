package dev.bluejay.server;

import dev.bluejay.server.exchange.Exchange;
import dev.bluejay.server.exchange.MpiExchange;
import dev.bluejay.server.session.BluejayWire;
import dev.bluejay.server.session.ClassicWire;
import dev.bluejay.server.session.WireFormat;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server rank on the real transport, MPI and clock. */
public final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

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

    /** Learns where hosts can reach a server. */
    public interface Listener {
        void onListening(int server, Address address);
    }

    private final Settings settings;
    private volatile boolean stopRequested;

    public Server(Settings settings) {
        this.settings = settings;
    }

    /** Serves until every rank of the run has finished or been lost, or until {@link #requestStop} on server 0. */
    public void run(Listener listener) {
        try (Transport transport = NativeTransport.open(settings.provider(), settings.peerTimeout())) {
            MpiExchange exchange = MpiExchange.start();
            Engine engine = startEngine(transport, exchange);
            LOG.info("server {} takes lanes at {}", exchange.server(), engine.addresses());
            listener.onListening(exchange.server(), engine.addresses().getFirst());
            drive(engine, transport);
            LOG.info("server {} has completed {} jobs", exchange.server(), engine.completedJobs());
            exchange.finish();
        }
    }

    /** May be called from any thread. */
    public void requestStop() {
        stopRequested = true;
    }

    private Engine startEngine(Transport transport, Exchange exchange) {
        MemorySegment staging = Pages.allocate(settings.stagingBytes());
        // Nothing is pinned on local, so pages that no chunk reaches need never exist.
        if (!settings.provider().equals("local")) {
            Pages.touch(staging);
        }
        Engine engine = new Engine(transport, settings.endpoints(), settings.hosts(), exchange, staging);
        Pages.discard(staging.asSlice(engine.stagingBytes()));
        return engine;
    }

    private void drive(Engine engine, Transport transport) {
        Pacer pacer = new Pacer(transport, System.nanoTime());
        while (!engine.hasStopped()) {
            long nowNs = System.nanoTime();
            if (stopRequested) {
                engine.stopRun();
            }
            pacer.pace(engine.poll(nowNs), engine.load(), nowNs);
        }
    }
}
