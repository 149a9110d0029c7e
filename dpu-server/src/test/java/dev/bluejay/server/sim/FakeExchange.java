package dev.bluejay.server.sim;

import dev.bluejay.protocol.Limits;
import dev.bluejay.server.exchange.Exchange;
import dev.bluejay.server.exchange.Shares;
import dev.bluejay.server.exchange.Team;
import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.FakeMpi.Link;
import dev.bluejay.server.sim.FakeMpi.Round;
import dev.bluejay.server.sim.StagingLedger.Borrower;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One server's exchange. As in MPI, the whole run and the server alone are teams from the start. */
final class FakeExchange implements Exchange {
    private final int server;
    private final FakeMpi mpi;
    private final StagingLedger ledger;
    private final Baton baton;
    private final Dice dice;
    private final Trace trace;
    private final Lag collectiveLag;
    private final Map<List<Integer>, Team> teams = new HashMap<>();
    private final List<FakeCollective> open = new ArrayList<>();
    private final Semaphore gate = new Semaphore(0);
    private Round blockedIn;

    FakeExchange(int server, FakeMpi mpi, StagingLedger ledger, Baton baton, Dice dice, Trace trace) {
        this.server = server;
        this.mpi = mpi;
        this.ledger = ledger;
        this.baton = baton;
        this.dice = dice;
        this.trace = trace;
        collectiveLag = dice.lag();
        teams.computeIfAbsent(IntStream.range(0, servers()).boxed().toList(), FakeTeam::new);
        teams.computeIfAbsent(List.of(server), FakeTeam::new);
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
        mpi.link(server, to).messages().add(message.clone());
    }

    @Override
    public int pollMessages(Consumer<byte[]> receiver) {
        int messages = 0;
        int first = dice.below(servers());
        for (int i = 0; i < servers(); i++) {
            Link link = mpi.link((first + i) % servers(), server);
            for (; !link.messages().isEmpty() && !link.lag().holds(); messages++) {
                trace.add(Event.MESSAGE_MOVED);
                receiver.accept(link.messages().remove());
            }
        }
        return messages;
    }

    @Override
    public Team findTeam(List<Integer> members) {
        return teams.get(members);
    }

    @Override
    public Team createTeam(List<Integer> members) {
        if (teams.containsKey(members)) {
            throw new Violation("server " + server + " creates the team " + members + " again");
        }
        blockedIn = mpi.join(server, members, "createTeam");
        baton.block(gate);
        blockedIn = null;
        trace.add(Event.TEAM_CREATED);
        return teams.computeIfAbsent(members, FakeTeam::new);
    }

    /** The call that the server's thread is blocked in, or null. */
    Round blockedIn() {
        return blockedIn;
    }

    void resumeIfAllHaveCalled() {
        if (blockedIn.isFull()) {
            baton.resume(gate);
        }
    }

    boolean hasOpenCollectives() {
        return !open.isEmpty();
    }

    private boolean test(FakeCollective collective) {
        if (!open.contains(collective)) {
            throw new Violation("server " + server + " tests a collective that has ended");
        }
        dice.pick(open).advance(collectiveLag);
        collective.advance(collectiveLag);
        return !collectiveLag.holds() && collective.tryEnd(ledger) && open.remove(collective);
    }

    private final class FakeTeam implements Team {
        private final List<Integer> members;

        FakeTeam(List<Integer> members) {
            this.members = List.copyOf(members);
        }

        @Override
        public Collective postEqual(ByteBuffer send, ByteBuffer receive, int shareBytes) {
            Shares shares = new Shares(members.size());
            for (int peer = 0; peer < members.size(); peer++) {
                shares.set(peer, peer * shareBytes, shareBytes);
            }
            trace.add(Event.EQUAL_POSTED);
            return post("postEqual", lend(send, shares), lend(receive, shares));
        }

        @Override
        public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
            trace.add(Event.UNEQUAL_POSTED);
            return post("postUnequal", lend(send, sent), lend(receive, received));
        }

        private Collective post(String operation, List<MemorySegment> sent, List<MemorySegment> received) {
            int self = members.indexOf(server);
            if (sent.get(self).byteSize() > 0) {
                trace.add(Event.OWN_SHARE_POSTED);
            }
            Round round = mpi.join(server, members, operation);
            FakeCollective collective = new FakeCollective(dice, trace, round, self, sent, received);
            open.add(collective);
            return () -> test(collective);
        }

        /** Like mpi.jar, this ignores the buffer's position and limit. */
        private List<MemorySegment> lend(ByteBuffer buffer, Shares shares) {
            MemorySegment area = MemorySegment.ofBuffer(buffer.duplicate().clear());
            return IntStream.range(0, members.size())
                    .mapToObj(peer -> area.asSlice(shares.offset(peer), shares.bytes(peer)))
                    .map(share -> ledger.lend(share.address(), share.byteSize(), Borrower.COLLECTIVE))
                    .toList();
        }
    }
}
