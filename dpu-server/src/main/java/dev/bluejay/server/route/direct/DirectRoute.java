package dev.bluejay.server.route.direct;

import static java.util.Objects.requireNonNull;

import dev.bluejay.server.cluster.ControlMessage.Done;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.cluster.ControlMessage.Recall;
import dev.bluejay.server.cluster.ControlMessage.Release;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToDirectRoute;
import dev.bluejay.server.cluster.ControlMessage.ToRoute;
import dev.bluejay.server.cluster.ControlMessage.Written;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.order.Departures;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Route;
import dev.bluejay.server.route.Route.Stall;
import dev.bluejay.server.route.Slots;
import dev.bluejay.server.route.direct.DirectJob.State;
import dev.bluejay.server.session.DataLanes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves each block once across its receiver's DPU. That server reads it from the sender's buffer, over a data lane, and
 * writes it to its own host.
 *
 * <p>As each member posts, its server offers the others the member's blocks. A block moves as soon as its receiver has
 * posted too, long before the ticket. A server that has the ticket and has written all its blocks tells the group's
 * first server, which tells all when the job is done.
 *
 * <p>In a chain, a server also offers each part that it has written to the next, which reads it from that host.
 *
 * <p>An offer lets another server read a send buffer at any time. So a job that ends in any other way first recalls its
 * offers, and holds the buffers until each server has released them.
 */
public final class DirectRoute implements Route {
    private final Mailbox mailbox;
    private final Departures departures;
    private final ChunkMover mover;

    /** In the order of their first mention, which is about that of their age. */
    private final Map<JobId, DirectJob> jobs = new LinkedHashMap<>();

    /** Offers for jobs to which no local member has posted yet. */
    private final Map<JobId, List<Offer>> earlyOffers = new HashMap<>();

    /** How many of the jobs need only the servers, and no host's post, to end. */
    private int dueJobs;

    private long begunJobs;
    private boolean stopped;

    public DirectRoute(Slots slots, DataLanes dataLanes, Mailbox mailbox, Departures departures) {
        this.mailbox = mailbox;
        this.departures = departures;
        mover = new ChunkMover(slots, dataLanes, mailbox, this::passOn, this::advance);
    }

    @Override
    public void onPosted(Job job, int local) {
        DirectJob direct = jobs.get(job.id());
        if (!job.route().direct()) {
            if (direct != null) {
                direct.halt();
            }
            return;
        }
        if (direct == null) {
            direct = begin(job);
        }
        List<List<Offer>> offers = job.description(local).offers(() -> Offers.of(job, local));
        for (int step = 1; step <= offers.size(); step++) {
            int peer = (job.placement().self() + step) % offers.size();
            offer(direct, peer, offers.get(peer));
        }
        direct.onPosted(local);
        mover.schedule(direct);
    }

    @Override
    public boolean tryStart(Job job, Ticket ticket) {
        if (!ticket.route().direct()) {
            return false;
        }
        job.start(ticket);
        if (!stopped) {
            DirectJob direct = requireNonNull(jobs.get(job.id()));
            moveTo(direct, State.TICKETED);
            advance(direct);
        }
        return true;
    }

    @Override
    public void letGo(Job job) {
        DirectJob direct = jobs.get(job.id());
        if (direct != null) {
            recall(direct);
        }
    }

    @Override
    public boolean knowsGroup(long group) {
        return jobs.keySet().stream().anyMatch(job -> job.group() == group);
    }

    @Override
    public void failJobsOf(int rank) {
        for (DirectJob direct : List.copyOf(jobs.values())) {
            if (direct.isRunning() && direct.job.placement().hasMember(rank)) {
                direct.job.lose(rank, departures);
                recall(direct);
            }
        }
    }

    @Override
    public void onMessage(ToRoute any) {
        if (stopped || !(any instanceof ToDirectRoute message)) {
            return;
        }
        DirectJob direct = jobs.get(message.job());
        if (direct == null) {
            onMessageWithNoJob(message);
            return;
        }
        switch (message) {
            case Offer offer -> {
                direct.onOffer(offer);
                mover.schedule(direct);
            }
            case Written _ -> onWritten(direct);
            case Done _ -> onDone(direct);
            case Recall recall -> {
                direct.halt();
                direct.recallers.set(recall.server());
                advance(direct);
            }
            case Release _ -> {
                direct.awaitedReleases--;
                advance(direct);
            }
        }
    }

    /** The hosts close all their lanes when they are dismissed, so nothing needs recalling. */
    @Override
    public void stop() {
        stopped = true;
        jobs.values().forEach(DirectJob::halt);
        jobs.clear();
        earlyOffers.clear();
        dueJobs = 0;
    }

    @Override
    public int poll(long nowNs) {
        return mover.poll(nowNs);
    }

    @Override
    public boolean isIdle() {
        return dueJobs == 0 && mover.isIdle();
    }

    @Override
    public boolean awaitsMessages() {
        return !jobs.isEmpty();
    }

    @Override
    public long steps() {
        return mover.steps();
    }

    @Override
    public List<Integer> findStalledServers() {
        BitSet servers = new BitSet();
        for (DirectJob direct : jobs.values()) {
            if (direct.state != State.EARLY && !direct.hasAdvanced) {
                direct.job.placement().servers().forEach(servers::set);
            }
            direct.hasAdvanced = false;
        }
        return servers.stream().boxed().toList();
    }

    @Override
    public @Nullable Stall findStall() {
        Stall inTransfers = mover.findStall();
        return inTransfers != null
                ? inTransfers
                : jobs.values().stream()
                        .filter(direct -> direct.state != State.EARLY)
                        .map(direct -> new Stall(
                                direct.job, List.of(), direct.job.placement().servers()))
                        .findFirst()
                        .orElse(null);
    }

    private DirectJob begin(Job job) {
        DirectJob direct = new DirectJob(job, begunJobs++);
        jobs.put(job.id(), direct);
        job.holdBuffers();
        List<Offer> offers = earlyOffers.remove(job.id());
        if (offers != null) {
            offers.forEach(direct::onOffer);
        }
        return direct;
    }

    private void passOn(DirectJob direct, DirectChunk chunk) {
        Job job = direct.job;
        List<Offer> offers = Offers.ofPart(job, DirectChunk.RELAY, chunk.partOffset(), chunk.bytes());
        offer(direct, job.collective().heir(job.placement()), offers);
    }

    private void offer(DirectJob direct, int peer, List<Offer> offers) {
        int server = direct.job.placement().servers().get(peer);
        for (Offer offer : offers) {
            direct.offeredTo.set(server);
            mailbox.send(server, offer.forJob(direct.job.id()));
        }
    }

    /** The job has yet to begin here, never will, or is over. Offers that it will not use are all recalled in the end. */
    private void onMessageWithNoJob(ToRoute message) {
        if (message instanceof Offer offer) {
            earlyOffers.computeIfAbsent(offer.job(), _ -> new ArrayList<>()).add(offer);
        } else if (message instanceof Recall recall) {
            earlyOffers.remove(recall.job());
            mailbox.send(recall.server(), new Release(recall.job()));
        }
    }

    private void onWritten(DirectJob direct) {
        List<Integer> servers = direct.job.placement().servers();
        if (++direct.writtenServers == servers.size()) {
            // This server comes last, as its own message waits for the next poll anyway.
            servers.reversed().forEach(server -> mailbox.send(server, new Done(direct.job.id())));
        }
    }

    /** A job that has lost a rank meanwhile has begun to recall, and fails all the same. */
    private void onDone(DirectJob direct) {
        if (direct.state == State.WRITTEN) {
            direct.job.succeed();
            end(direct);
        }
    }

    private void recall(DirectJob direct) {
        direct.halt();
        moveTo(direct, State.RECALLING);
        direct.awaitedReleases = direct.offeredTo.cardinality();
        direct.offeredTo.stream()
                .forEach(server -> mailbox.send(server, new Recall(direct.job.id(), mailbox.server())));
        advance(direct);
    }

    /** Takes the step that was waiting for the job's chunks to end, if there is one. */
    private void advance(DirectJob direct) {
        direct.hasAdvanced = true;
        if (stopped || direct.openChunks > 0) {
            return;
        }
        for (int server; (server = direct.recallers.nextSetBit(0)) >= 0; direct.recallers.clear(server)) {
            mailbox.send(server, new Release(direct.job.id()));
        }
        if (direct.state == State.TICKETED && direct.missingBytes == 0) {
            moveTo(direct, State.WRITTEN);
            mailbox.send(direct.job.placement().servers().getFirst(), new Written(direct.job.id()));
        } else if (direct.state == State.RECALLING && direct.awaitedReleases == 0) {
            end(direct);
        }
    }

    private void moveTo(DirectJob direct, State next) {
        dueJobs += direct.state == State.EARLY ? 1 : 0;
        direct.state = next;
    }

    private void end(DirectJob direct) {
        jobs.remove(direct.job.id());
        dueJobs--;
        direct.job.releaseBuffers();
    }
}
