package dev.bluejay.server.mpi;

import dev.bluejay.protocol.Limits;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Team;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The exchange over Open MPI, by either {@link Binding}. The thread that starts it is the only one that may use it. */
public final class MpiExchange implements Exchange {
    /** A message begins with its length, which spares a status object for every test. */
    private static final int BUFFER_BYTES = Integer.BYTES + Limits.MESSAGE_BYTES;

    private record Send(ByteBuffer buffer, Mpi.Request request) {}

    private final Mpi mpi;
    private final String description;
    private final int server;
    private final int servers;
    private final ByteBuffer inbox = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ArrayDeque<Send> sends = new ArrayDeque<>();
    private final ArrayDeque<ByteBuffer> spareBuffers = new ArrayDeque<>();
    private Mpi.Request receive;

    /** Kept per set of servers and not per group, since programs make many communicators over the same few sets. */
    private final Map<List<Integer>, Team> teams = new HashMap<>();

    private MpiExchange(Mpi mpi, String description) {
        this.mpi = mpi;
        this.description = description;
        server = mpi.rank();
        servers = mpi.size();
        receive = mpi.postReceive(inbox);
        teams.put(IntStream.range(0, servers).boxed().toList(), mpi.world());
        teams.put(List.of(server), mpi.self());
    }

    /**
     * Starts MPI.
     *
     * @param folder holds the libmpi of the mpirun that started this process; if empty, the dynamic loader chooses
     */
    public static MpiExchange start(Binding binding, Path folder) {
        // Loaded first for mpi.jar too, so that libmpi_java binds to this libmpi and no other of its name.
        Libmpi library = new Libmpi(folder);
        Binding.Started started = binding.start(library);
        return new MpiExchange(started.mpi(), library.version() + " (" + library.file() + ") through " + started.how());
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
        ByteBuffer buffer = spareBuffers.isEmpty() ? ByteBuffer.allocateDirect(BUFFER_BYTES) : spareBuffers.pop();
        buffer.putInt(0, message.length).put(Integer.BYTES, message);
        sends.add(new Send(buffer, mpi.postSend(buffer, Integer.BYTES + message.length, to)));
    }

    @Override
    public int pollMessages(Consumer<byte[]> receiver) {
        while (!sends.isEmpty() && sends.element().request().test()) {
            spareBuffers.push(sends.remove().buffer());
        }
        if (!receive.test()) {
            return 0;
        }
        byte[] message = new byte[inbox.getInt(0)];
        inbox.get(Integer.BYTES, message);
        receive = mpi.postReceive(inbox);
        receiver.accept(message);
        return 1;
    }

    @Override
    public @Nullable Team findTeam(List<Integer> members) {
        return teams.get(members);
    }

    @Override
    public Team createTeam(List<Integer> members) {
        Team team = mpi.createTeam(members.stream().mapToInt(Integer::intValue).toArray());
        teams.put(members, team);
        return team;
    }

    /** Blocks until every server has made this call. */
    public void awaitAll() {
        mpi.barrier();
    }

    /**
     * Ends MPI together with the other servers. A server that fails must exit without this, which would wait for them;
     * {@code mpirun} then ends the rest.
     */
    public void finish() {
        sends.forEach(send -> await(send.request()));
        receive.cancel();
        await(receive);
        mpi.finish();
    }

    private static void await(Mpi.Request request) {
        while (!request.test()) {
            Thread.yield();
        }
    }
}
