package dev.bluejay.transport;

import static dev.bluejay.transport.Access.LOCAL;
import static dev.bluejay.transport.Access.REMOTE_READ;
import static dev.bluejay.transport.Access.REMOTE_WRITE;
import static dev.bluejay.transport.Direction.READ;
import static dev.bluejay.transport.Direction.WRITE;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.Buffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every provider promises. Sizes are modest, since Soft-RoCE in an emulated machine moves 24 MB/s. */
abstract class TransportContract extends TransportFixture {
    private static final int PAGE = 4096;
    private static final int PROT_READ = 1;
    /** More than any provider's queue holds. */
    private static final int FLOOD = 5000;

    @Test
    void carriesMessagesBothWaysInOrder() {
        Link link = connect();
        List<byte[]> messages = IntStream.range(0, 300)
                .mapToObj(i -> pattern(i, 1 + i * 37 % Lane.MESSAGE_BYTES))
                .toList();
        for (byte[] message : messages) {
            pollUntil(() -> link.host().lane().trySend(message), link);
            pollUntil(() -> link.server().lane().trySend(message), link);
        }
        for (End end : List.of(link.host(), link.server())) {
            pollUntil(() -> end.events().messages.size() >= messages.size(), link);
            assertThat(end.events().messages).containsExactlyElementsOf(messages);
        }
    }

    @Test
    void carriesTheLongestMessageAndRefusesOtherLengths() {
        Link link = connect();
        Lane lane = link.host().lane();
        assertThatThrownBy(() -> lane.trySend(new byte[0])).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> lane.trySend(new byte[Lane.MESSAGE_BYTES + 1])).hasMessageContaining("4097");
        pollUntil(() -> lane.trySend(pattern(1, Lane.MESSAGE_BYTES)), link);
        pollUntil(() -> !link.server().events().messages.isEmpty(), link);
        assertThat(link.server().events().messages).containsExactly(pattern(1, Lane.MESSAGE_BYTES));
    }

    @Test
    void declinesWhileThePeerDoesNotPollAndLosesNothing() {
        Link link = connect();
        int sent = fill(link.host(), i -> link.host().lane().trySend(pattern(i, 100)));
        pollUntil(() -> link.host().lane().trySend(pattern(sent, 100)), link);
        pollUntil(() -> link.server().events().messages.size() > sent, link);
        assertThat(link.server().events().messages)
                .containsExactlyElementsOf(IntStream.rangeClosed(0, sent)
                        .mapToObj(i -> pattern(i, 100))
                        .toList());
    }

    @Test
    void transfersGoOnWhileNotificationsAreDeclined() {
        Link link = connect();
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[PAGE]);
        int sent = fill(link.server(), link.server().lane()::tryNotify);

        transfer(link.server(), whole(WRITE, buffer(link.server(), LOCAL, pattern(1, PAGE)), target));
        assertThat(target.bytes()).isEqualTo(pattern(1, PAGE));
        assertThat(link.server().lane().tryNotify(sent)).isFalse();

        pollUntil(() -> link.server().lane().tryNotify(sent), link);
        pollUntil(() -> link.host().events().immediates.size() > sent, link);
        assertThat(link.host().events().immediates)
                .isEqualTo(IntStream.rangeClosed(0, sent).boxed().toList());
    }

    @Test
    void readsAndWritesWhileTheHostMakesNoCall() {
        assertRoundTrip(100_003);
    }

    @Test
    void readsOnAReadOnlyLaneWhatWasRegisteredBeforeIt() {
        Link session = connect();
        Buffer source = buffer(session.host(), REMOTE_READ, pattern(1, 100_003));
        Link link = connectReadOnly(session);
        assertThat(List.of(link.host().lane(), link.server().lane())).allMatch(Lane::isReadOnly);
        assertThat(session.server().lane().isReadOnly()).isFalse();
        assertThat(link.host().lane().crossesNetwork()).isFalse();

        Buffer staging = buffer(link.server(), LOCAL, new byte[100_003]);
        transfer(link.server(), whole(READ, staging, source));
        assertThat(staging.bytes()).isEqualTo(source.bytes());
    }

    @Test
    void losesAReadOnlyLaneThatIsWrittenOnEvenWithTheRightKey() {
        Link session = connect();
        Link link = connectReadOnly(session);
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[PAGE]);
        TransferList write = whole(WRITE, buffer(link.server(), LOCAL, pattern(1, PAGE)), target);

        link.server().lane().post(write, 0);
        pollUntil(link.server().events()::isLost, link);
        assertThat(link.server().events().completions).isZero();
        assertThat(target.bytes()).containsOnly(0);

        transfer(session.server(), write);
        pollUntil(() -> session.server().lane().tryNotify(1), session);
        pollUntil(() -> !session.host().events().immediates.isEmpty(), session);
        assertThat(target.bytes())
                .as("after the same write on an ordinary lane")
                .isEqualTo(pattern(1, PAGE));
    }

    /** The pauses outlast a probe's period, too. */
    @Test
    void wakesAReadOnlyLaneThatHasRestedForAMessageAReadAndItsLoss() {
        Link link = connectReadOnly(connect());
        pollFor(Duration.ofMillis(1200), link);
        assertWorks(link);
        pollFor(Duration.ofMillis(50), link);
        assertThat(List.of(link.host().events(), link.server().events())).noneMatch(Recorder::isLost);
        link.host().lane().close();
        sleepUntil(link.server().events()::isLost, link.server());
    }

    @Test
    void triesAReadOnlyLaneOnlyOnce() {
        Transport host = connect().host().transport();
        String vacant = vacantAddress().endpoint();
        assertThatThrownBy(() -> host.connectReadOnly(vacant, Duration.ofHours(1), new Recorder()))
                .hasMessageContaining("cannot connect to");
    }

    @Test
    void movesOneTransferAboveEightMebibytes() {
        assertRoundTrip((9 << 20) + 1);
    }

    @Test
    void takesMoreTransfersThanItsQueueHolds() {
        Link link = connect();
        int blockBytes = 5;
        byte[] content = pattern(1, FLOOD * blockBytes);
        Buffer source = buffer(link.host(), REMOTE_READ, content);
        Buffer staging = buffer(link.server(), LOCAL, new byte[content.length]);
        byte[] reversed = new byte[content.length];
        TransferList transfers = new TransferList(staging.region());
        transfers.reset(READ);
        for (int near = 0; near < content.length; near += blockBytes) {
            int far = content.length - blockBytes - near;
            transfers.add(staging.address() + near, source.address() + far, blockBytes, source.key());
            System.arraycopy(content, far, reversed, near, blockBytes);
        }
        assertThat(transfer(link.server(), transfers)).as("posts").isGreaterThan(1);
        assertThat(staging.bytes()).isEqualTo(reversed);
    }

    @Test
    void deliversAnImmediateAfterTheDataPostedBeforeIt() {
        Link link = connect();
        byte[] content = pattern(1, 1 << 20);
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[content.length]);
        List<byte[]> seen = new ArrayList<>();
        link.host().events().onArrival = () -> seen.add(target.bytes());

        TransferList write = whole(WRITE, buffer(link.server(), LOCAL, content), target);
        assertThat(link.server().lane().post(write, 0)).isEqualTo(1);
        pollUntil(() -> link.server().lane().tryNotify(0xfedcba98), link);
        pollUntil(() -> !seen.isEmpty(), link);
        assertThat(link.host().events().immediates).containsExactly(0xfedcba98);
        assertThat(seen.getFirst()).isEqualTo(content);
    }

    /** The mapping is private, as a program's constants are: before Linux 6.2, verbs pins no shared read-only one. */
    @Test
    void readsFromReadOnlyPages(@TempDir Path folder) throws Throwable {
        Link link = connect();
        byte[] content = pattern(1, 3 * PAGE);
        Path path = Files.write(folder.resolve("pages"), content);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MemorySegment pages = file.map(FileChannel.MapMode.PRIVATE, 0, content.length, arena);
            forbidWrites(pages);
            Buffer source = new Buffer(pages, link.host().transport().register(pages, REMOTE_READ));
            Buffer staging = buffer(link.server(), LOCAL, new byte[content.length]);
            transfer(link.server(), whole(READ, staging, source));
            assertThat(staging.bytes()).isEqualTo(content);
        }
    }

    @Test
    void losesTheLaneOnAWrongKey() {
        Link link = connect();
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[PAGE]);
        assertViolation(link, WRITE, target.memory(), target.key() ^ 0x5a5a5a);
    }

    @Test
    void losesTheLaneOnARangePastTheRegion() {
        Link link = connect();
        MemorySegment memory = arena.allocate(PAGE);
        Region region = link.host().transport().register(memory.asSlice(0, PAGE - 1), REMOTE_WRITE);
        assertViolation(link, WRITE, memory, region.keysOf(memory).getFirst());
    }

    @Test
    void losesTheLaneOnARangeBeforeTheRegion() {
        Link link = connect();
        MemorySegment memory = arena.allocate(PAGE);
        Region region = link.host().transport().register(memory.asSlice(1), REMOTE_WRITE);
        assertViolation(link, WRITE, memory, region.keysOf(memory).getFirst());
    }

    @Test
    void losesTheLaneOnAWriteToAReadableRegion() {
        Link link = connect();
        Buffer target = buffer(link.host(), REMOTE_READ, new byte[PAGE]);
        assertViolation(link, WRITE, target.memory(), target.key());
    }

    @Test
    void losesTheLaneOnAReadOfAWritableRegion() {
        Link link = connect();
        Buffer source = buffer(link.host(), REMOTE_WRITE, new byte[PAGE]);
        assertViolation(link, READ, source.memory(), source.key());
    }

    @Test
    void losesTheLaneOnADeregisteredRegion() {
        Link link = connect();
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[PAGE]);
        target.region().close();
        assertViolation(link, WRITE, target.memory(), target.key());
    }

    @Test
    void tellsThePeerOfAClose() {
        Link closedByHost = connect();
        Link closedByServer = connect();
        closedByHost.host().lane().close();
        closedByServer.server().lane().close();
        pollUntil(closedByHost.server().events()::isLost, closedByHost);
        pollUntil(closedByServer.host().events()::isLost, closedByServer);
        assertThat(closedByHost.server().events().losses)
                .singleElement()
                .asString()
                .isNotBlank();
        assertThat(closedByHost.host().events().losses).isEmpty();
        assertThat(closedByServer.server().events().losses).isEmpty();
    }

    @Test
    void connectsToAServerThatListensLater() {
        server.close();
        CompletableFuture<End> host = startConnecting(open());
        // While this attempt runs out of time, the first one is refused too.
        assertThatThrownBy(() -> open().connect(address.endpoint(), Duration.ofMillis(200), new Recorder()))
                .isInstanceOf(TransportException.class);
        server = open();
        assertThat(listen(server, address.endpoint())).isEqualTo(address);
        assertWorks(finishConnecting(host));
    }

    @Test
    void namesTheAddressWhenNobodyListens() {
        server.close();
        assertThatThrownBy(() -> open().connect(address.endpoint(), Duration.ofMillis(200), new Recorder()))
                .isInstanceOf(TransportException.class)
                .hasMessageContainingAll("timed out", address.toString());
    }

    @Test
    void timesOutOnAServerThatDoesNotPoll() {
        assertThatThrownBy(() -> open().connect(address.endpoint(), Duration.ofMillis(200), new Recorder()))
                .isInstanceOf(TransportException.class)
                .hasMessageContainingAll("timed out", address.toString());
    }

    @Test
    void refusesAnEndpointThatIsTaken() {
        assertThatThrownBy(() -> listen(open(), address.endpoint()))
                .isInstanceOf(TransportException.class)
                .hasMessageContaining(address.endpoint());
        assertWorks(connect());
    }

    @Test
    void wakesForEveryMessage() {
        Link link = connect();
        int rounds = 200;
        CompletableFuture<Void> echo = CompletableFuture.runAsync(
                () -> IntStream.range(0, rounds).forEach(round -> {
                    sleepUntil(() -> link.host().events().messages.size() > round, link.host());
                    sleepUntil(() -> link.host().lane().trySend(pattern(round, 8)), link.host());
                }),
                background);
        IntStream.range(0, rounds).forEach(round -> {
            sleepUntil(() -> link.server().lane().trySend(pattern(round, 8)), link.server());
            sleepUntil(() -> link.server().events().messages.size() > round, link.server());
        });
        assertThat(echo).succeedsWithin(DEADLINE);
    }

    @Test
    void wakesForANewPeer() {
        CompletableFuture<End> host = startConnecting(open());
        sleepUntil(() -> !accepted.isEmpty(), server);
        assertWorks(finishConnecting(host));
    }

    @Test
    void wakesWhenADeclinedSendMaySucceed() {
        Link link = connect();
        int sent = fill(link.host(), i -> link.host().lane().trySend(pattern(i, 8)));
        CompletableFuture<Void> reader = CompletableFuture.runAsync(
                () -> sleepUntil(() -> link.server().events().messages.size() > sent, server), background);
        sleepUntil(() -> link.host().lane().trySend(pattern(sent, 8)), link.host());
        assertThat(reader).succeedsWithin(DEADLINE);
    }

    @Test
    void acceptsLanesAtTwoAddresses() {
        assumeFalse(provider().equals("local"), "its endpoints are names");
        Address second = listen(server, "");
        assertThat(second).isNotEqualTo(address);
        Transport host = open();
        Link first = connect(host, address);
        assertWorks(connect(host, second));
        assertWorks(first);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a_stopped_peer_is_not_lost_and_loses_nobody",
                "a_killed_peer_is_lost_with_no_wait_for_the_time_out",
                "a_region_above_the_devices_limit_works_in_pieces"
            })
    void holdsBetweenProcesses(String name) {
        Programs.assertPasses("contract_processes", provider(), name);
    }

    @Test
    void holdsNoMoreAfterManyConnectsHaveEndedInEveryWay() {
        Transport resident = open();
        Address vacant = vacantAddress();
        List<Runnable> visits = List.of(
                () -> closeAtHost(resident),
                () -> closeAtServer(resident),
                this::leaveWithARegionOpen,
                () -> giveUp(resident, vacant),
                () -> abandon(resident));
        visits.forEach(Runnable::run);
        Holdings before = Holdings.now();
        int descriptors = Holdings.descriptors();

        for (int i = 0; i < Integer.getInteger("bluejay.connects", 1000); i++) {
            visits.get(i % visits.size()).run();
        }
        pollUntil(() -> Holdings.descriptors() <= descriptors, server);
        assertThat(Holdings.now()).isEqualTo(before);
        assertWorks(connect());
    }

    private Address vacantAddress() {
        try (Transport gone = open()) {
            return listen(gone, "");
        }
    }

    private void closeAtHost(Transport host) {
        Link link = connect(host, address);
        link.host().lane().close();
        pollUntil(link.server().events()::isLost, server);
    }

    private void closeAtServer(Transport host) {
        Link link = connect(host, address);
        link.server().lane().close();
        pollUntil(link.host().events()::isLost, link);
    }

    private void leaveWithARegionOpen() {
        Link link = connect();
        buffer(link.host(), REMOTE_READ, new byte[PAGE]);
        link.host().transport().close();
        pollUntil(link.server().events()::isLost, server);
    }

    /** Nobody listens at the address, or the server does not poll until the host has gone. */
    private static void giveUp(Transport host, Address to) {
        assertThatThrownBy(() -> host.connect(to.endpoint(), Duration.ofMillis(3), new Recorder()))
                .isInstanceOf(TransportException.class);
    }

    /** The next lane queues behind the abandoned one, so the server has dealt with that once it hears from this. */
    private void abandon(Transport host) {
        giveUp(host, address);
        CompletableFuture<End> connecting = startConnecting(host);
        pollUntil(connecting::isDone, server);
        End last = connecting.join();
        pollUntil(() -> last.lane().trySend(pattern(1, 1)), server, host);
        pollUntil(() -> accepted.stream().anyMatch(end -> !end.events().messages.isEmpty()), server, host);
        last.lane().close();
        pollUntil(() -> accepted.stream().allMatch(end -> end.events().isLost()), server);
        accepted.clear();
    }

    private static void forbidWrites(MemorySegment pages) throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle mprotect = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("mprotect"),
                FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));
        assertThat((int) mprotect.invokeExact(pages, pages.byteSize(), PROT_READ))
                .isZero();
    }

    /** Sends until the lane declines, while the peer makes no call. Returns how many it took. */
    private static int fill(End end, IntPredicate trySend) {
        pollUntil(() -> trySend.test(0), end.transport());
        int sent = 1;
        for (; sent < FLOOD && trySend.test(sent); sent++) {
            end.transport().poll();
        }
        assertThat(sent).as("sends before the lane declined").isLessThan(FLOOD);
        return sent;
    }

    private static void sleepUntil(BooleanSupplier condition, End end) {
        sleepUntil(condition, end.transport());
    }

    /** Each wait may last until the deadline, so one missed wake-up fails the test. */
    private static void sleepUntil(BooleanSupplier condition, Transport transport) {
        long deadlineNs = System.nanoTime() + DEADLINE.toNanos();
        while (!condition.getAsBoolean()) {
            transport.await(DEADLINE.toNanos());
            assertThat(deadlineNs - System.nanoTime()).as("time left on waking").isPositive();
            transport.poll();
        }
    }

    private void assertRoundTrip(int bytes) {
        Link link = connect();
        byte[] content = pattern(1, bytes);
        Buffer source = buffer(link.host(), REMOTE_READ, content);
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[bytes]);
        Buffer staging = buffer(link.server(), LOCAL, new byte[bytes]);
        source.region().expectReuse();
        transfer(link.server(), whole(READ, staging, source));
        transfer(link.server(), whole(WRITE, staging, target));
        target.region().expectReuse();
        assertThat(Arrays.mismatch(target.bytes(), content))
                .as("first wrong byte")
                .isEqualTo(-1);
    }

    /** Tries to move a page of zeros on the host, and expects both ends to lose this lane and nothing else. */
    void assertViolation(Link link, Direction direction, MemorySegment remote, long key) {
        Link bystander = connect();
        Buffer staging = buffer(link.server(), LOCAL, pattern(1, PAGE));
        TransferList transfers = new TransferList(staging.region());
        transfers.reset(direction);
        transfers.add(staging.address(), remote.address(), PAGE, key);
        link.server().lane().post(transfers, 0);

        pollUntil(() -> link.server().events().isLost() && link.host().events().isLost(), link);
        assertThat(link.server().events().losses).singleElement().asString().contains("access");
        assertThat(link.server().events().completions).isZero();
        assertThat(remote.toArray(JAVA_BYTE)).isEqualTo(new byte[PAGE]);
        assertThat(staging.bytes()).isEqualTo(pattern(1, PAGE));
        assertWorks(bystander);
    }
}
