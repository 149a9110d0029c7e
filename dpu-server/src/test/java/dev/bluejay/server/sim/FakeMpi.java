package dev.bluejay.server.sim;

import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.sim.Dice.Lag;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What lies between the servers: their links, and the calls that must match across them. */
final class FakeMpi {
    /** A control message, as it was sent and as it reads. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or printed.
    record Letter(byte[] bytes, ControlMessage message) {}

    /** The messages from one server to another. */
    record Link(ArrayDeque<Letter> letters, Lag lag) {}

    /** One collective call on a team. Each server's part joins it when that server makes the call. */
    static final class Round {
        final List<Integer> team;
        final String operation;
        final FakeCollective[] parts;
        private final BitSet callers = new BitSet();

        private Round(List<Integer> team, String operation) {
            this.team = team;
            this.operation = operation;
            parts = new FakeCollective[team.size()];
        }

        @Override
        public String toString() {
            return operation + " on servers " + team;
        }
    }

    private final int servers;
    private final Outages outages;
    private final List<Link> links = new ArrayList<>();

    /** For each size class and ordered pair of servers, the rounds that the first has joined and the second has yet to. */
    private final Map<SizeClass, List<ArrayDeque<Round>>> awaited = new EnumMap<>(SizeClass.class);

    FakeMpi(World world, int servers) {
        this.servers = servers;
        outages = new Outages(servers, world.clock());
        for (int pair = 0; pair < servers * servers; pair++) {
            links.add(new Link(new ArrayDeque<>(), world.dice().lag()));
            for (SizeClass sizeClass : SizeClass.values()) {
                awaited.computeIfAbsent(sizeClass, _ -> new ArrayList<>()).add(new ArrayDeque<>(1));
            }
        }
    }

    int servers() {
        return servers;
    }

    Outages outages() {
        return outages;
    }

    Link link(int from, int to) {
        return links.get(from * servers + to);
    }

    /** Any two servers must join the rounds of a class that they share in one order, whichever teams those are on. */
    Round join(int server, List<Integer> team, SizeClass sizeClass, String operation) {
        Round round = null;
        for (int peer : team) {
            Round next = awaited(sizeClass, peer, server).poll();
            if (next != null && !(next.team.equals(team) && next.operation.equals(operation))) {
                throw new Violation("server " + server + " calls " + operation + " on servers " + team
                        + " where server " + peer + " called " + next);
            }
            round = next == null ? round : next;
        }
        if (round == null) {
            round = new Round(team, operation);
        }
        for (int peer : team) {
            if (peer != server && !round.callers.get(peer)) {
                awaited(sizeClass, server, peer).add(round);
            }
        }
        round.callers.set(server);
        return round;
    }

    void checkNoRoundIsAwaited() {
        for (ArrayDeque<Round> rounds :
                awaited.values().stream().flatMap(List::stream).toList()) {
            if (!rounds.isEmpty() && !outages.haveBegun()) {
                throw new Violation("not every server called " + rounds.element());
            }
        }
    }

    private ArrayDeque<Round> awaited(SizeClass sizeClass, int by, int from) {
        return awaited.get(sizeClass).get(by * servers + from);
    }
}
