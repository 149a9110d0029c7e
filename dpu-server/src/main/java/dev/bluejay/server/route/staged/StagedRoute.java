package dev.bluejay.server.route.staged;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.ControlMessage.Drained;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToRoute;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.order.Departures;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Route;
import dev.bluejay.server.route.Staging;
import dev.bluejay.transport.Direction;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a job in chunks. Each is read from the local hosts into a slot of staging, exchanged with the other servers by
 * an MPI alltoall, and written to the local hosts. Several chunks are under way at a time, so that those stages overlap.
 *
 * <p>Chunks take slots and pass each stage in (ticket, chunk) order. That gives all servers one order of collectives.
 * It also rules out deadlock: the run's oldest unfinished chunk is at the front on each of its servers, and has a slot.
 *
 * <p>A collective cannot be cancelled, so a job that has lost a rank still takes its turn in every chunk. But it touches
 * no host any more, and its requests fail without waiting for those turns.
 */
public final class StagedRoute implements Route {
    private final Staging staging;
    private final Teams teams;
    private final Departures departures;
    private final int servers;

    /** Each slot's chunk is used again and again, so that moving data allocates nothing. */
    private final @Nullable Chunk[] chunkBySlot = new Chunk[Staging.SLOTS];

    private final ArrayDeque<RunningJob> queued = new ArrayDeque<>();
    private final ArrayDeque<Chunk> reading = new ArrayDeque<>();
    private final ArrayDeque<Chunk> exchanging = new ArrayDeque<>();
    private final ArrayDeque<Chunk> writing = new ArrayDeque<>();

    /** The team of the first queued job, once it has one, and its next chunk. */
    private @Nullable Team team;

    private long nextChunk;
    private long lastTicket = -1;
    private long steps;

    public StagedRoute(Staging staging, Exchange exchange, Mailbox mailbox, Departures departures) {
        this.staging = staging;
        this.departures = departures;
        teams = new Teams(exchange, mailbox);
        servers = exchange.servers();
    }

    @Override
    public void start(Job job, Ticket ticket) {
        int peers = job.placement().servers().size();
        if (peers > 1) {
            if (ticket.number() <= lastTicket) {
                throw new IllegalStateException("ticket " + ticket.number() + " came after ticket " + lastTicket);
            }
            lastTicket = ticket.number();
        }
        // All servers plan from the ticket alone, so either all have a plan or none has.
        Plan plan = Plan.choose(peers, ticket.mostLocals(), ticket.areaBytes(), ticket.largestBytes());
        if (plan == null) {
            String cause = "staging is too small for " + ticket.mostLocals() + " ranks on one server; raise --staging";
            job.fail(new Fault(Fault.Kind.NO_MEMORY, cause));
        } else {
            job.start(ticket);
            queued.add(new RunningJob(job, ticket, plan));
        }
    }

    /** Moves one chunk on from each stage, so that no stage waits long for another. */
    @Override
    public int poll() {
        int work = finishIfWritten() + exchangeIfRead() + writeIfExchanged() + readIfSlotIsFree();
        steps += work;
        return work;
    }

    private int readIfSlotIsFree() {
        RunningJob first = queued.peek();
        if (first != null && team == null) {
            team = teams.tryFind(
                    first.job().placement().servers(), first.ticket().number(), isDrained());
        }
        if (first == null || team == null) {
            return 0;
        }
        if (first.plan().chunks() == 0) {
            succeedUnlessLost(first.job());
        } else {
            Staging.Slot slot = staging.tryLease();
            if (slot == null) {
                return 0;
            }
            Chunk chunk = chunkIn(slot);
            first.job().observer().onReading(slot.number(), nextChunk);
            chunk.team = team;
            chunk.layOutReads(first, nextChunk++);
            postTransfers(chunk, Direction.READ);
            reading.add(chunk);
        }
        if (nextChunk == first.plan().chunks()) {
            queued.remove();
            team = null;
            nextChunk = 0;
        }
        return 1;
    }

    /** The shares also tell the other servers if a rank has been lost here. */
    private int exchangeIfRead() {
        if (reading.isEmpty() || !reading.element().transfersHaveEnded()) {
            return 0;
        }
        Chunk chunk = reading.remove();
        Staging.Slot slot = chunk.slot;
        chunk.job().observer().onExchanging(slot.number(), chunk.transferredBytes());
        endTransfers(chunk);
        loseIfAny(chunk.job(), chunk.findUnreadRank());
        chunk.layOutExchange();
        Team itsTeam = requireNonNull(chunk.team);
        chunk.collective = chunk.hasEqualShares()
                ? itsTeam.postEqual(slot.sendArea(), slot.receiveArea(), chunk.sent.bytes(0))
                : itsTeam.postUnequal(slot.sendArea(), chunk.sent, slot.receiveArea(), chunk.received);
        exchanging.add(chunk);
        return 1;
    }

    private int writeIfExchanged() {
        if (exchanging.isEmpty()
                || !requireNonNull(exchanging.element().collective).test()) {
            return 0;
        }
        Chunk chunk = exchanging.remove();
        chunk.job().observer().onWriting(chunk.slot.number());
        loseIfAny(chunk.job(), chunk.findRankNamedLost());
        if (!chunk.job().hasLostARank()) {
            chunk.layOutWrites();
            postTransfers(chunk, Direction.WRITE);
        }
        writing.add(chunk);
        return 1;
    }

    /** A write that has failed harms no other rank: its own session has ended. */
    private int finishIfWritten() {
        if (writing.isEmpty() || !writing.element().transfersHaveEnded()) {
            return 0;
        }
        Chunk chunk = writing.remove();
        chunk.job().observer().onWritten(chunk.slot.number(), chunk.transferredBytes());
        endTransfers(chunk);
        if (chunk.isLast()) {
            succeedUnlessLost(chunk.job());
        }
        chunk.clear();
        staging.release(chunk.slot);
        return 1;
    }

    /** Starts the RDMA between the chunk's slot and each local host. */
    private static void postTransfers(Chunk chunk, Direction direction) {
        Job job = chunk.job();
        if (job.hasLostARank()) {
            return;
        }
        chunk.transferring = true;
        job.onTransfersPosted();
        for (int local = 0; local < job.placement().locals(); local++) {
            Request request = job.request(local);
            HostBuffer buffer = direction == Direction.READ ? request.send() : request.receive();
            chunk.batches.get(local).post(job.session(local), buffer);
        }
    }

    private static void endTransfers(Chunk chunk) {
        if (chunk.transferring) {
            chunk.transferring = false;
            chunk.job().onTransfersEnded();
        }
    }

    /** A job whose chunks have all been exchanged has that rank's data, and goes on. */
    @Override
    public void failJobsOf(int rank) {
        Stream<Job> started =
                Stream.concat(exchanging.stream(), reading.stream()).map(Chunk::job);
        Stream.concat(started, queued.stream().map(RunningJob::job))
                .filter(job -> job.placement().hasMember(rank))
                .forEach(job -> job.lose(rank, departures));
    }

    @Override
    public void onMessage(ToRoute message) {
        switch (message) {
            case Drained drained -> teams.onDrained(drained);
        }
    }

    @Override
    public boolean isIdle() {
        return queued.isEmpty() && isDrained();
    }

    @Override
    public long steps() {
        return steps;
    }

    @Override
    public List<Integer> awaitedServers() {
        Job job = oldestNeedingTeam();
        return job == null ? List.of() : job.placement().servers();
    }

    @Override
    public @Nullable Stall findStall() {
        Chunk chunk = writing.isEmpty() ? reading.peek() : writing.peek();
        if (chunk != null) {
            return new Stall(chunk.job().id(), chunk.ranksTransferring(), List.of());
        }
        Job job = oldestNeedingTeam();
        return job == null ? null : new Stall(job.id(), List.of(), awaitedServers());
    }

    private @Nullable Job oldestNeedingTeam() {
        if (!exchanging.isEmpty()) {
            return exchanging.element().job();
        }
        return queued.isEmpty() ? null : queued.element().job();
    }

    private Chunk chunkIn(Staging.Slot slot) {
        Chunk chunk = chunkBySlot[slot.number()];
        if (chunk == null) {
            chunk = new Chunk(slot, servers);
            chunkBySlot[slot.number()] = chunk;
        }
        return chunk;
    }

    private void loseIfAny(Job job, int rank) {
        if (rank != Job.NO_RANK) {
            job.lose(rank, departures);
        }
    }

    /** Success goes to each local member's session. */
    private static void succeedUnlessLost(Job job) {
        if (!job.hasLostARank()) {
            job.succeed();
        }
    }

    private boolean isDrained() {
        return reading.isEmpty() && exchanging.isEmpty() && writing.isEmpty();
    }
}
