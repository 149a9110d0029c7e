package dev.bluejay.server.route.staged;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToRoute;
import dev.bluejay.server.cluster.ControlMessage.ToStagedRoute;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.order.Departures;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Route;
import dev.bluejay.server.route.Route.Stall;
import dev.bluejay.server.route.Slots;
import dev.bluejay.server.route.Slots.Slot;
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
 * A server has this route once for each size class, so that a small job does not wait for a large one.
 *
 * <p>A collective cannot be cancelled, so a job that has lost a rank still takes its turn in every chunk. But it touches
 * no host any more, and its requests fail without waiting for those turns.
 *
 * <p>A recoverable job succeeds only once all its servers have written all their chunks: see {@link Confirmations}.
 */
public final class StagedRoute implements Route {
    private final SizeClass sizeClass;
    private final Slots slots;
    private final Exchange exchange;
    private final Departures departures;
    private final Confirmations confirmations;

    /** Each slot's chunk is used again and again, so that moving data allocates nothing. */
    private final @Nullable Chunk[] chunkBySlot = new Chunk[Staging.MOST_SLOTS];

    private final ArrayDeque<RunningJob> queued = new ArrayDeque<>();
    private final ArrayDeque<Chunk> reading = new ArrayDeque<>();
    private final ArrayDeque<Chunk> exchanging = new ArrayDeque<>();
    private final ArrayDeque<Chunk> writing = new ArrayDeque<>();

    /** Of the first queued job. */
    private long nextChunk;

    private long lastTicket = -1;
    private long steps;
    private long stepsAtLastLook;

    public StagedRoute(
            SizeClass sizeClass, Staging staging, Exchange exchange, Mailbox mailbox, Departures departures) {
        this.sizeClass = sizeClass;
        this.exchange = exchange;
        this.departures = departures;
        confirmations = new Confirmations(sizeClass, mailbox);
        slots = sizeClass == SizeClass.SMALL ? staging.small : staging.large;
    }

    /** A job is small if its bytes would fit one small slot, and it takes few turns. The large class takes any job. */
    @Override
    public boolean tryStart(Job job, Ticket ticket) {
        List<Integer> servers = job.placement().servers();
        boolean small = sizeClass == SizeClass.SMALL;
        int areaBytes = small ? Staging.smallAreaBytes(ticket.areaBytes()) : ticket.areaBytes();
        // All servers plan from the ticket alone, so either all have a plan or none has.
        Plan plan =
                Plan.choose(servers.size(), ticket.mostLocals(), areaBytes, ticket.largestBytes(), ticket.mostBytes());
        if (small && (plan == null || ticket.mostBytes() > areaBytes || plan.chunks() > slots.count())) {
            return false;
        }
        if (servers.size() > 1) {
            checkOrder(ticket);
        }
        if (plan == null) {
            String cause = "staging is too small for " + ticket.mostLocals() + " ranks on one server; raise --staging";
            job.fail(new Fault(Fault.Kind.NO_MEMORY, cause));
        } else {
            job.start(ticket);
            queued.add(new RunningJob(job, ticket, plan, exchange.team(servers, sizeClass)));
        }
        return true;
    }

    private void checkOrder(Ticket ticket) {
        if (ticket.number() <= lastTicket) {
            throw new IllegalStateException("ticket " + ticket.number() + " came after ticket " + lastTicket);
        }
        lastTicket = ticket.number();
    }

    /** Moves one chunk on from each stage, so that no stage waits long for another. */
    @Override
    public int poll(long nowNs) {
        int work = finishIfWritten() + exchangeIfRead() + writeIfExchanged() + readIfSlotIsFree();
        steps += work;
        return work;
    }

    private int readIfSlotIsFree() {
        RunningJob first = queued.peek();
        if (first == null) {
            return 0;
        }
        if (first.plan().chunks() == 0) {
            finish(first);
        } else {
            Slot slot = slots.tryLease();
            if (slot == null) {
                return 0;
            }
            Chunk chunk = chunkIn(slot);
            first.job().observer().onReading(slot.number(), nextChunk);
            chunk.layOutReads(first, nextChunk++);
            postTransfers(chunk, Direction.READ);
            reading.add(chunk);
        }
        if (nextChunk == first.plan().chunks()) {
            queued.remove();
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
        Slot slot = chunk.slot;
        chunk.job().observer().onRead(slot.number(), chunk.transferredBytes());
        endTransfers(chunk);
        loseIfAny(chunk.job(), chunk.findUnreachedRank());
        chunk.layOutExchange();
        Team team = chunk.team();
        chunk.collective = chunk.hasEqualShares()
                ? team.postEqual(slot.sendArea(), slot.receiveArea(), chunk.sent.bytes(0))
                : team.postUnequal(slot.sendArea(), chunk.sent, slot.receiveArea(), chunk.received);
        exchanging.add(chunk);
        return 1;
    }

    private int writeIfExchanged() {
        if (exchanging.isEmpty()
                || !requireNonNull(exchanging.element().collective).test()) {
            return 0;
        }
        Chunk chunk = exchanging.remove();
        chunk.job().observer().onExchanged(chunk.slot.number());
        loseIfAny(chunk.job(), chunk.findRankNamedLost());
        if (!chunk.job().hasLostARank()) {
            chunk.layOutWrites();
            postTransfers(chunk, Direction.WRITE);
        }
        writing.add(chunk);
        return 1;
    }

    /** A write that has failed has ended its own session. That harms no other rank, unless the host means to redo the call. */
    private int finishIfWritten() {
        if (writing.isEmpty() || !writing.element().transfersHaveEnded()) {
            return 0;
        }
        Chunk chunk = writing.remove();
        chunk.job().observer().onWritten(chunk.slot.number(), chunk.transferredBytes());
        if (chunk.transferring && chunk.running().ticket().recoverable()) {
            loseIfAny(chunk.job(), chunk.findUnreachedRank());
        }
        endTransfers(chunk);
        if (chunk.isLast()) {
            finish(chunk.running());
        }
        chunk.clear();
        slots.release(chunk.slot);
        return 1;
    }

    /** Starts the RDMA between the chunk's slot and each local host. */
    private static void postTransfers(Chunk chunk, Direction direction) {
        Job job = chunk.job();
        if (job.hasLostARank()) {
            return;
        }
        chunk.transferring = true;
        job.holdBuffers();
        for (int local = 0; local < job.placement().locals(); local++) {
            Request request = job.request(local);
            HostBuffer buffer = direction == Direction.READ ? request.send() : request.receive();
            chunk.batches.get(local).post(job.session(local), buffer);
        }
    }

    private static void endTransfers(Chunk chunk) {
        if (chunk.transferring) {
            chunk.transferring = false;
            chunk.job().releaseBuffers();
        }
    }

    /** A job whose chunks have all been exchanged has that rank's data, and goes on unless it is recoverable. */
    @Override
    public void failJobsOf(int rank) {
        confirmations.takeJobsOf(rank).forEach(job -> job.lose(rank, departures));
        Stream<Chunk> recoverable =
                writing.stream().filter(chunk -> chunk.running().ticket().recoverable());
        Stream<Job> started = Stream.concat(recoverable, Stream.concat(exchanging.stream(), reading.stream()))
                .map(Chunk::job);
        Stream.concat(started, queued.stream().map(RunningJob::job))
                .filter(job -> job.placement().hasMember(rank))
                .forEach(job -> job.lose(rank, departures));
    }

    @Override
    public boolean isIdle() {
        return queued.isEmpty() && reading.isEmpty() && exchanging.isEmpty() && writing.isEmpty();
    }

    @Override
    public void onMessage(ToRoute message) {
        if (message instanceof ToStagedRoute own) {
            confirmations.onMessage(own);
        }
    }

    @Override
    public void stop() {
        confirmations.stop();
    }

    @Override
    public boolean awaitsMessages() {
        return !confirmations.unconfirmed().isEmpty();
    }

    @Override
    public long steps() {
        return steps;
    }

    @Override
    public List<Integer> findStalledServers() {
        Job job = steps == stepsAtLastLook ? oldestNeedingTeam() : null;
        stepsAtLastLook = steps;
        Stream<Integer> confirmers = confirmations.unconfirmed().stream()
                .map(each -> each.placement().servers().getFirst());
        return Stream.concat(confirmers, job == null ? Stream.empty() : job.placement().servers().stream())
                .toList();
    }

    @Override
    public @Nullable Stall findStall() {
        Chunk chunk = writing.isEmpty() ? reading.peek() : writing.peek();
        if (chunk != null) {
            return new Stall(chunk.job(), chunk.ranksTransferring(), List.of());
        }
        Job job = oldestNeedingTeam();
        return job == null ? null : new Stall(job, List.of(), job.placement().servers());
    }

    private @Nullable Job oldestNeedingTeam() {
        if (!exchanging.isEmpty()) {
            return exchanging.element().job();
        }
        return queued.isEmpty()
                ? confirmations.unconfirmed().stream().findFirst().orElse(null)
                : queued.element().job();
    }

    private Chunk chunkIn(Slot slot) {
        Chunk chunk = chunkBySlot[slot.number()];
        if (chunk == null) {
            chunk = new Chunk(slot, exchange.servers());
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
    private void finish(RunningJob running) {
        Job job = running.job();
        if (running.ticket().recoverable() && job.placement().servers().size() > 1) {
            confirmations.request(job, running.ticket().number());
        } else if (!job.hasLostARank()) {
            job.succeed();
        }
    }
}
