package dev.bluejay.server;

import dev.bluejay.server.exchange.MpiExchange;
import dev.bluejay.server.session.BluejayWire;
import dev.bluejay.server.session.ClassicWire;
import dev.bluejay.server.session.WireFormat;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server rank on the real transport, MPI and clock. */
public final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    /**
     * How to serve.
     *
     * @param endpoint where to listen; the provider chooses whatever is left out
     */
    public record Settings(String provider, String endpoint, long stagingBytes, Hosts hosts) {}

    /** Which hosts a server takes, and what they speak. */
    public interface Hosts {
        WireFormat wireFor(int server, int servers);

        static Hosts knowing(String secret) {
            return (server, _) -> new BluejayWire(server, secret);
        }

        static Hosts classic() {
            return ClassicWire::new;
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
        try (Transport transport = NativeTransport.open(settings.provider())) {
            MpiExchange exchange = MpiExchange.start();
            MemorySegment staging = Pages.allocate(settings.stagingBytes());
            WireFormat wire = settings.hosts().wireFor(exchange.server(), exchange.servers());
            Engine engine = new Engine(transport, settings.endpoint(), wire, exchange, staging);
            listener.onListening(exchange.server(), engine.address());
            drive(engine, transport);
            LOG.info("server {} has completed {} jobs", exchange.server(), engine.completedJobs());
            exchange.finish();
        }
    }

    /** May be called from any thread. */
    public void requestStop() {
        stopRequested = true;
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
