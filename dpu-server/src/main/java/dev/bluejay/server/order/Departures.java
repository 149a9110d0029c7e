package dev.bluejay.server.order;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ranks that the coordinator has announced as gone, and why they went. */
public final class Departures {
    private record Entry(int order, Fault fault) {}

    private final Map<Integer, Entry> byRank = new HashMap<>();
    private final Map<Integer, List<Consumer<Fault>>> awaitingCause = new HashMap<>();

    public void add(Departure departure) {
        byRank.putIfAbsent(departure.rank(), new Entry(byRank.size(), departure.fault()));
        List<Consumer<Fault>> actions = awaitingCause.remove(departure.rank());
        if (actions != null) {
            actions.forEach(action -> action.accept(departure.fault()));
        }
    }

    /** The earliest departure among these members. Later ones are often only its echo. */
    public @Nullable Fault firstAmong(List<Member> members) {
        Entry first = null;
        for (Member member : members) {
            Entry entry = byRank.get(member.rank());
            if (entry != null && (first == null || entry.order() < first.order())) {
                first = entry;
            }
        }
        return first == null ? null : first.fault();
    }

    /** Acts on why a rank has gone, once that is known: a route may notice before the coordinator has said so. */
    public void whenAnnounced(int rank, Consumer<Fault> action) {
        Entry entry = byRank.get(rank);
        if (entry != null) {
            action.accept(entry.fault());
        } else {
            awaitingCause.computeIfAbsent(rank, _ -> new ArrayList<>()).add(action);
        }
    }
}
