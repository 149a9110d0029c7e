package dev.bluejay.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A listening server and its hosts, all driven by the test's thread, so that a test decides who makes progress. */
abstract class TransportFixture {
    /** Long enough for an emulated machine. Only a failing test waits for it. */
    static final Duration DEADLINE = Duration.ofSeconds(60);

    /** One end of a lane. */
    record End(Transport transport, Lane lane, Recorder events) {}

    record Link(End host, End server) {}

    /** Registered memory. */
    record Buffer(MemorySegment memory, Region region) {
        long address() {
            return memory.address();
        }

        long key() {
            return region.keysOf(memory).getFirst();
        }

        byte[] bytes() {
            return memory.toArray(JAVA_BYTE);
        }
    }

    final Arena arena = Arena.ofShared();
    final ExecutorService background = Executors.newSingleThreadExecutor();
    final Queue<End> accepted = new ArrayDeque<>();
    private final List<Transport> transports = new ArrayList<>();
    Transport server;
    Address address;

    abstract String provider();

    /** test-cluster's {@code GuestTransportTest} runs the tests that need a device, in the Soft-RoCE guest. */
    static boolean isInGuest() {
        return Boolean.getBoolean("bluejay.inGuest");
    }

    @BeforeEach
    void startServer() {
        server = open();
        address = listen(server, "");
    }

    @AfterEach
    void closeEverything() {
        background.close();
        transports.reversed().forEach(Transport::close);
        arena.close();
    }

    Transport open() {
        return open(Transport.DEFAULT_PEER_TIMEOUT);
    }

    Transport open(Duration peerTimeout) {
        Transport transport = NativeTransport.open(provider(), peerTimeout);
        transports.add(transport);
        return transport;
    }

    Address listen(Transport transport, String endpoint) {
        return transport.listen(endpoint, lane -> {
            Recorder events = new Recorder();
            accepted.add(new End(transport, lane, events));
            return events;
        });
    }

    /** Connecting blocks until the server polls, so it takes a thread. */
    CompletableFuture<End> startConnecting(Transport host) {
        return startConnecting(host, address);
    }

    CompletableFuture<End> startConnecting(Transport host, Address to) {
        Recorder events = new Recorder();
        return CompletableFuture.supplyAsync(
                () -> new End(host, host.connect(to.endpoint(), DEADLINE, events), events), background);
    }

    Link finishConnecting(CompletableFuture<End> host) {
        pollUntil(() -> host.isCompletedExceptionally() || (host.isDone() && !accepted.isEmpty()), server);
        return new Link(host.join(), accepted.remove());
    }

    Link connect() {
        return finishConnecting(startConnecting(open()));
    }

    Link connect(Transport host, Address to) {
        return finishConnecting(startConnecting(host, to));
    }

    /** Adds a read-only lane to the host of a link. */
    Link connectReadOnly(Link session) {
        Transport host = session.host().transport();
        Recorder events = new Recorder();
        return finishConnecting(CompletableFuture.supplyAsync(
                () -> new End(host, host.connectReadOnly(address.endpoint(), DEADLINE, events), events), background));
    }

    /** Polls these transports and no others. The condition is not asked again once it has held. */
    static void pollUntil(BooleanSupplier condition, Transport... polled) {
        if (condition.getAsBoolean()) {
            return;
        }
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(DEADLINE)
                .until(() -> {
                    for (Transport transport : polled) {
                        transport.poll();
                    }
                    return condition.getAsBoolean();
                });
    }

    static void pollUntil(BooleanSupplier condition, Link link) {
        pollUntil(condition, link.server().transport(), link.host().transport());
    }

    static void pollFor(Duration time, Link link) {
        long startNs = System.nanoTime();
        pollUntil(() -> System.nanoTime() - startNs > time.toNanos(), link);
    }

    /** Posts the whole list and awaits its completion, with no call on the host. Returns how many posts that took. */
    static int transfer(End end, TransferList transfers) {
        int completedBefore = end.events().completions;
        int posts = 0;
        for (int[] next = {0}; next[0] < transfers.size(); posts++) {
            int from = next[0];
            pollUntil(
                    () -> {
                        assertThat(end.events().losses).isEmpty();
                        next[0] += end.lane().post(transfers, from);
                        return next[0] > from;
                    },
                    end.transport());
        }
        int expected = completedBefore + posts;
        pollUntil(() -> end.events().completions >= expected || end.events().isLost(), end.transport());
        assertThat(end.events().losses).isEmpty();
        assertThat(end.events().completions).isEqualTo(expected);
        return posts;
    }

    /** A list that moves all of {@code remote}, to or from the start of {@code local}. */
    static TransferList whole(Direction direction, Buffer local, Buffer remote) {
        TransferList transfers = new TransferList(local.region());
        transfers.reset(direction);
        transfers.add(local.address(), remote.address(), remote.memory().byteSize(), remote.key());
        return transfers;
    }

    Buffer buffer(End end, Access access, byte[] content) {
        MemorySegment memory = arena.allocateFrom(JAVA_BYTE, content);
        return new Buffer(memory, end.transport().register(memory, access));
    }

    /** The same bytes for the same arguments. */
    static byte[] pattern(int seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    /** Shows that messages pass both ways, and that data can be read. */
    void assertWorks(Link link) {
        for (End from : List.of(link.host(), link.server())) {
            Recorder to = (from.equals(link.host()) ? link.server() : link.host()).events();
            int before = to.messages.size();
            pollUntil(() -> from.lane().trySend(pattern(7, 40)), link);
            pollUntil(() -> to.messages.size() > before, link);
            assertThat(to.messages.getLast()).isEqualTo(pattern(7, 40));
        }
        Buffer source = buffer(link.host(), Access.REMOTE_READ, pattern(8, 1000));
        Buffer staging = buffer(link.server(), Access.LOCAL, new byte[1000]);
        TransferList read = new TransferList(staging.region());
        long key =
                source.region().keysOf(source.memory()).get(link.host().lane().rail());
        read.add(staging.address(), source.address(), 1000, key);
        transfer(link.server(), read);
        assertThat(staging.bytes()).isEqualTo(pattern(8, 1000));
    }
}
