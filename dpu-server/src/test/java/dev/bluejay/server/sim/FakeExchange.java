package dev.bluejay.server.sim;

import dev.bluejay.protocol.Limits;
import dev.bluejay.server.cluster.ControlCodec;
import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.Abort;
import dev.bluejay.server.cluster.ControlMessage.Confirmed;
import dev.bluejay.server.cluster.ControlMessage.Delivered;
import dev.bluejay.server.cluster.ControlMessage.Heartbeat;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.cluster.ControlMessage.Recall;
import dev.bluejay.server.cluster.ControlMessage.Release;
import dev.bluejay.server.cluster.ControlMessage.Tally;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.FakeMpi.Letter;
import dev.bluejay.server.sim.FakeMpi.Link;
import dev.bluejay.server.sim.FakeMpi.Round;
import dev.bluejay.server.sim.StagingLedger.Borrower;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One server's exchange. */
final class FakeExchange implements Exchange {
    private final int server;
    private final FakeMpi mpi;
    private final StagingLedger ledger;
    private final Outages outages;
    private final Defect defect;
    private final Dice dice;
    private final Trace trace;
    private final Lag collectiveLag;
    private final List<FakeCollective> open = new ArrayList<>();
    private final ControlCodec codec = new ControlCodec();
    private final Map<String, Long> messagesByKind = new HashMap<>();

    FakeExchange(World world, int server, FakeMpi mpi, StagingLedger ledger) {
        this.server = server;
        this.mpi = mpi;
        this.ledger = ledger;
        defect = world.defect();
        outages = mpi.outages();
        dice = world.dice();
        trace = world.trace();
        collectiveLag = dice.lag();
    }

    @Override
    public int server() {
        return server;
    }

    @Override
    public int servers() {
        return mpi.servers();
    }

    @Override
    public void send(int to, byte[] message) {
        if (message.length > Limits.MESSAGE_BYTES) {
            throw new Violation("a control message of " + message.length + " bytes");
        }
        Letter letter = new Letter(message.clone(), codec.decode(message));
        count(letter.message());
        if (letter.message() instanceof Abort abort) {
            outages.onAbortSent(server, abort.describe());
        }
        if (letter.message() instanceof Offer offer && offer.keys().stream().anyMatch(HostMemory::isForWriting)) {
            throw new Violation("server " + server + " gives away the key of a receive buffer");
        }
        if (letter.message() instanceof Recall recall && defect == Defect.NO_RECALL) {
            Release release = new Release(recall.job());
            mpi.link(to, server).letters().add(new Letter(codec.encode(release), release));
            return;
        }
        if (letter.message() instanceof Delivered own && defect == Defect.EARLY_CONFIRMATION) {
            Confirmed confirmed = new Confirmed(own.job(), own.sizeClass(), own.ticket());
            mpi.link(to, server).letters().add(new Letter(codec.encode(confirmed), confirmed));
        }
        mpi.link(server, to).letters().add(letter);
    }

    @Override
    public int pollMessages(Consumer<byte[]> receiver) {
        int messages = 0;
        int first = dice.below(servers());
        for (int i = 0; i < servers(); i++) {
            int from = first + i < servers() ? first + i : first + i - servers();
            Link link = mpi.link(from, server);
            for (;
                    !link.letters().isEmpty()
                            && outages.connects(from, server)
                            && !link.lag().holds();
                    messages++) {
                deliver(link.letters().remove(), receiver);
            }
        }
        return messages;
    }

    @Override
    public Team team(List<Integer> members, SizeClass sizeClass) {
        return new FakeTeam(members, sizeClass);
    }

    boolean isAnnouncing() {
        return IntStream.range(0, servers())
                .anyMatch(to ->
                        mpi.link(server, to).letters().stream().anyMatch(letter -> letter.message() instanceof Tally));
    }

    boolean hasOpenCollectives() {
        return !open.isEmpty();
    }

    /** How many control messages this server has sent or received, by the name of their class. */
    Map<String, Long> messagesByKind() {
        return messagesByKind;
    }

    /** A process that dies takes some of what it sent last with it. */
    void dropLastMessages() {
        for (int to = 0; to < servers(); to++) {
            ArrayDeque<Letter> letters = mpi.link(server, to).letters();
            while (!letters.isEmpty() && dice.oneIn(2)) {
                letters.removeLast();
            }
        }
    }

    private void deliver(Letter letter, Consumer<byte[]> receiver) {
        count(letter.message());
        if (letter.message() instanceof Abort) {
            outages.onGivenUp(server);
        }
        // Heartbeats never end, so they are no sign of progress.
        if (!(letter.message() instanceof Heartbeat)) {
            trace.add(Event.MESSAGE_MOVED);
        }
        receiver.accept(letter.bytes());
    }

    private void count(ControlMessage message) {
        messagesByKind.merge(message.getClass().getSimpleName(), 1L, Long::sum);
    }

    private boolean test(FakeCollective collective) {
        if (!open.contains(collective)) {
            throw new Violation("server " + server + " tests a collective that has ended");
        }
        dice.pick(open).advance(collectiveLag, outages);
        collective.advance(collectiveLag, outages);
        return !collectiveLag.holds() && collective.tryEnd(ledger) && open.remove(collective);
    }

    private final class FakeTeam implements Team {
        private final List<Integer> members;
        private final SizeClass sizeClass;

        FakeTeam(List<Integer> members, SizeClass sizeClass) {
            this.sizeClass = sizeClass;
            this.members = List.copyOf(members);
        }

        @Override
        public Collective postEqual(ByteBuffer send, ByteBuffer receive, int shareBytes) {
            Shares shares = new Shares(members.size());
            for (int peer = 0; peer < members.size(); peer++) {
                shares.set(peer, peer * shareBytes, shareBytes);
            }
            trace.add(Event.EQUAL_POSTED);
            return post("postEqual", lend(send, shares, Borrower.SEND), lend(receive, shares, Borrower.RECEIVE));
        }

        @Override
        public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
            trace.add(Event.UNEQUAL_POSTED);
            return post("postUnequal", lend(send, sent, Borrower.SEND), lend(receive, received, Borrower.RECEIVE));
        }

        private Collective post(String operation, List<MemorySegment> sent, List<MemorySegment> received) {
            int self = members.indexOf(server);
            if (sent.get(self).byteSize() > 0) {
                trace.add(Event.OWN_SHARE_POSTED);
            }
            trace.add(sizeClass == SizeClass.SMALL ? Event.SMALL_POSTED : Event.LARGE_POSTED);
            Round round = mpi.join(server, members, sizeClass, operation);
            FakeCollective collective = new FakeCollective(dice, trace, round, self, sent, received);
            open.add(collective);
            return () -> test(collective);
        }

        /** Like mpi.jar, this ignores the buffer's position and limit. */
        private List<MemorySegment> lend(ByteBuffer buffer, Shares shares, Borrower borrower) {
            MemorySegment area = MemorySegment.ofBuffer(buffer.duplicate().clear());
            return IntStream.range(0, members.size())
                    .mapToObj(peer -> area.asSlice(shares.offset(peer), shares.bytes(peer)))
                    .map(share -> ledger.lend(share.address(), share.byteSize(), borrower))
                    .toList();
        }
    }
}
