package dev.bluejay.server.mpi;

import static java.util.Objects.requireNonNull;

import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.cluster.Team;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** The exchange over Open MPI, by either {@link Binding}. The thread that starts it is the only one that may use it. */
public final class MpiExchange implements Exchange {
    private static final int TEXT_BYTES = 2048;
    private static final int MESSAGE_TAG = 0;
    private static final int SMALL_SHARE_TAG = 1;
    private static final int LARGE_SHARE_TAG = 2;
    private static final int URGENT_TAG = 3;

    /** A test that finds nothing costs a system call, and urgent messages are rare. */
    private static final long URGENT_INTERVAL_NS = 1_000_000;

    private final Mpi mpi;
    private final String description;
    private final int server;
    private final int servers;
    private final Outbox outbox;
    private final Inbox inbox;
    private final Outbox urgentOutbox;
    private final Inbox urgentInbox;
    private final LongSupplier clockNs;
    private long urgentTestedNs;

    private final Map<SizeClass, Team> wholeTeams = new EnumMap<>(SizeClass.class);

    private MpiExchange(Mpi mpi, String description, LongSupplier clockNs) {
        this.mpi = mpi;
        this.description = description;
        this.clockNs = clockNs;
        urgentTestedNs = clockNs.getAsLong();
        server = mpi.rank();
        servers = mpi.size();
        outbox = new Outbox(mpi, MESSAGE_TAG);
        inbox = new Inbox(mpi, MESSAGE_TAG);
        urgentOutbox = new Outbox(mpi, URGENT_TAG);
        urgentInbox = new Inbox(mpi, URGENT_TAG);
        for (SizeClass sizeClass : SizeClass.values()) {
            wholeTeams.put(sizeClass, mpi.duplicateWorld());
        }
    }

    /**
     * Starts MPI.
     *
     * @param folder holds the libmpi of the mpirun that started this process; if empty, the dynamic loader chooses
     */
    public static MpiExchange start(Binding binding, Path folder, LongSupplier clockNs) {
        // Loaded first for mpi.jar too, so that libmpi_java binds to this libmpi and no other of its name.
        Libmpi library = new Libmpi(folder);
        Binding.Started started = binding.start(library);
        String description = library.version() + " (" + library.file() + ") through " + started.how();
        return new MpiExchange(started.mpi(), description, clockNs);
    }

    /** Which MPI this is, and how it is called. */
    public String describe() {
        return description;
    }

    @Override
    public int server() {
        return server;
    }

    @Override
    public int servers() {
        return servers;
    }

    @Override
    public void send(int to, byte[] message) {
        outbox.send(to, message);
    }

    @Override
    public void sendUrgent(int to, byte[] message) {
        urgentOutbox.send(to, message);
    }

    @Override
    public int pollMessages(Consumer<byte[]> receiver) {
        outbox.flush();
        long nowNs = clockNs.getAsLong();
        if (nowNs - urgentTestedNs >= URGENT_INTERVAL_NS) {
            urgentOutbox.flush();
            if (urgentInbox.tryDeliver(receiver)) {
                return 1;
            }
            urgentTestedNs = nowNs;
        }
        return inbox.tryDeliver(receiver) ? 1 : 0;
    }

    @Override
    public Team team(List<Integer> members, SizeClass sizeClass) {
        return members.size() == servers
                ? requireNonNull(wholeTeams.get(sizeClass))
                : new PartialTeam(
                        mpi,
                        members,
                        members.indexOf(server),
                        sizeClass == SizeClass.SMALL ? SMALL_SHARE_TAG : LARGE_SHARE_TAG);
    }

    /**
     * Waits until every server has made this call, and returns the short text of each. As an alltoall, it also has MPI
     * open its connections before the first job needs them.
     */
    public List<String> shareWithAll(String text) {
        ByteBuffer sent = ByteBuffer.allocateDirect(servers * TEXT_BYTES);
        ByteBuffer received = ByteBuffer.allocateDirect(servers * TEXT_BYTES);
        for (int peer = 0; peer < servers; peer++) {
            MemorySegment.ofBuffer(sent).setString((long) peer * TEXT_BYTES, text);
        }
        await(requireNonNull(wholeTeams.get(SizeClass.SMALL)).postEqual(sent, received, TEXT_BYTES));
        return IntStream.range(0, servers)
                .mapToObj(peer -> MemorySegment.ofBuffer(received).getString((long) peer * TEXT_BYTES))
                .toList();
    }

    /**
     * Ends MPI together with the other servers. A server that fails must exit without this, which would wait for them;
     * {@code mpirun} then ends the rest.
     */
    public void finish() {
        await(outbox::flush);
        await(urgentOutbox::flush);
        await(inbox.cancel());
        await(urgentInbox.cancel());
        mpi.finish();
    }

    private static void await(Team.Collective request) {
        while (!request.test()) {
            Thread.yield();
        }
    }
}
