package dev.bluejay.server.route.direct;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.collective.Collective;
import dev.bluejay.server.route.Job;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** What the direct route knows of a job: how far it has come, and what there is to read. */
final class DirectJob {
    enum State {
        /** It has no verdict yet. */
        EARLY,
        TICKETED,
        /** The group's first server has been told that all blocks are in place here. */
        WRITTEN,
        /** It has failed or takes another route, and waits for its buffers to be released. */
        RECALLING
    }

    /** So many sources take turns. With fewer, one slow host would stall all; more would thrash the NIC's caches. */
    private static final int ACTIVE_SOURCES = 8;

    final Job job;

    /** Older jobs have lower ones. */
    final long number;

    // These are the route's to keep.
    State state = State.EARLY;
    final BitSet offeredTo = new BitSet();
    final BitSet recallers = new BitSet();
    int awaitedReleases;
    int writtenServers;
    boolean hasAdvanced;

    // And these the mover's.
    boolean isScheduled;
    long turn;
    int openChunks;
    long chunks;

    /** What the members that have posted have yet to be written. */
    long missingBytes;

    private final ArrayDeque<Source> active = new ArrayDeque<>();
    private final PriorityQueue<Source> queued = new PriorityQueue<>(Comparator.comparingLong(source -> source.turn));

    /** Those whose remaining blocks are for members that have not posted, or that expect other sizes. */
    private final List<Source> blocked = new ArrayList<>();

    private boolean halted;

    DirectJob(Job job, long number) {
        this.number = number;
        this.job = job;
    }

    boolean isRunning() {
        return state == State.TICKETED || state == State.WRITTEN;
    }

    void onPosted(int local) {
        HostBuffer receive = job.request(local).receive();
        for (int member = 0; member < job.placement().members().size(); member++) {
            if (job.collective().sends(member) && member != job.placement().memberOf(local)) {
                missingBytes += receive.blockBytes(member);
            }
        }
        queued.addAll(blocked);
        blocked.clear();
    }

    /** The numbers in an offer mean nothing if its server was told of another call. The coordinator will say so. */
    void onOffer(Offer offer) {
        if (!halted && offer.digest() == Offers.digestOf(job)) {
            queued.add(new Source(offer, job.placement().turnOf(offer.member())));
        }
    }

    /** It cannot succeed on this route, so it starts no more transfers. */
    void halt() {
        halted = true;
        active.clear();
        queued.clear();
        blocked.clear();
    }

    boolean isHalted() {
        return halted;
    }

    /** Whether another server waits for the parts that this one writes. */
    boolean passesOn() {
        return !halted && job.collective().heir(job.placement()) != Collective.NO_PEER;
    }

    boolean hasSources() {
        return !active.isEmpty() || !queued.isEmpty();
    }

    /** Fills an empty chunk from the source whose turn it is, and returns that; or null if nothing can be read yet. */
    @Nullable
    Source tryFill(DirectChunk chunk) {
        while (hasSources()) {
            Source source = active.size() < ACTIVE_SOURCES && !queued.isEmpty() ? queued.remove() : active.remove();
            source.fill(chunk, job);
            if (chunk.bytes() == 0) {
                blocked.add(source);
                continue;
            }
            if (!source.isSpent()) {
                active.add(source);
            }
            return source;
        }
        return null;
    }
}
