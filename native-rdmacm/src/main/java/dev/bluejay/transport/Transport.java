package dev.bluejay.transport;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.Function;

/**
 * Reliable lanes between hosts and a server. Both ends send messages; the end that listens also reads and writes the
 * registered memory of the end that connects.
 *
 * <p>One thread at a time may use a transport, its lanes and its regions. Set-up fails with a {@link
 * TransportException}; a lane that breaks later says so through its listener.
 */
public interface Transport extends AutoCloseable {
    Duration DEFAULT_PEER_TIMEOUT = Duration.ofSeconds(30);

    /**
     * Starts to accept lanes. Where endpoints are addresses it may be called for several, with the same acceptor.
     *
     * @param endpoint where to listen; the provider chooses whatever is left out
     * @param acceptor called from {@link #poll} with each new lane, which it then owns
     * @return the address that hosts connect to
     */
    Address listen(String endpoint, Function<Lane, LaneListener> acceptor);

    /** Opens a lane, trying again until the timeout while nobody listens there. */
    Lane connect(String endpoint, Duration timeout, LaneListener listener);

    /**
     * Opens a lane on which the peer can read but not write, and which carries one message each way and no immediate.
     * It fails at once if nobody listens, and uses only the devices that are in use, which can reach every region.
     */
    Lane connectReadOnly(String endpoint, Duration timeout, LaneListener listener);

    /** Registers native memory, on the devices that {@link #listen} and {@link #connect} have chosen so far. */
    Region register(MemorySegment memory, Access access);

    /** Hands a batch of events to the lanes' listeners, and returns how many there were. */
    int poll();

    /** Sleeps until a poll may find something or a declined send may succeed, and at most for the timeout. */
    void await(long timeoutNs);

    /** Closes the lanes and regions that are left, too. */
    @Override
    void close();
}
