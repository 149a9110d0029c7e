package dev.bluejay.server.route;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ranks that the coordinator has announced as gone, and why they went. */
public final class Departures {
    private record Entry(int order, Fault fault) {}

    private final Map<Integer, Entry> byRank = new HashMap<>();
    private final Map<Integer, List<Job>> awaitingCause = new HashMap<>();

    public void add(Departure departure) {
        byRank.putIfAbsent(departure.rank(), new Entry(byRank.size(), departure.fault()));
        List<Job> jobs = awaitingCause.remove(departure.rank());
        if (jobs != null) {
            jobs.forEach(job -> job.fail(departure.fault()));
        }
    }

    /** The earliest departure among these members. Later ones are often only its echo. */
    @Nullable
    public Fault firstAmong(List<Member> members) {
        Entry first = null;
        for (Member member : members) {
            Entry entry = byRank.get(member.rank());
            if (entry != null && (first == null || entry.order() < first.order())) {
                first = entry;
            }
        }
        return first == null ? null : first.fault();
    }

    /**
     * Fails a job that lost a rank's data, once the cause is known: a chunk can bring the news before the coordinator.
     */
    public void failWhenAnnounced(Job job, int rank) {
        Entry entry = byRank.get(rank);
        if (entry != null) {
            job.fail(entry.fault());
        } else {
            awaitingCause.computeIfAbsent(rank, _ -> new ArrayList<>()).add(job);
        }
    }
}
