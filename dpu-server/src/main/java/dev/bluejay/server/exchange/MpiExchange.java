package dev.bluejay.server.exchange;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/** The exchange over mpi.jar. The thread that starts it is the only one that may use it. */
public final class MpiExchange implements Exchange {
    private static final int TEAM_TAG = 1;

    private final int server = MPI.COMM_WORLD.getRank();
    private final int servers = MPI.COMM_WORLD.getSize();
    private final MpiMessages messages = new MpiMessages(MPI.COMM_WORLD);

    /** Kept per set of servers and not per group, since programs make many communicators over the same few sets. */
    private final Map<List<Integer>, Team> teams = new HashMap<>();

    private MpiExchange() throws MPIException {
        teams.put(IntStream.range(0, servers).boxed().toList(), new MpiTeam(MPI.COMM_WORLD));
        teams.put(List.of(server), new MpiTeam(MPI.COMM_SELF));
    }

    public static MpiExchange start() {
        try {
            MPI.InitThread(new String[0], MPI.THREAD_FUNNELED);
            MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
            return new MpiExchange();
        } catch (MPIException e) {
            throw new ExchangeException("start MPI", e);
        } catch (UnsatisfiedLinkError e) {
            throw new ExchangeException("load libmpi_java, the native half of Open MPI's Java bindings", e);
        }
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
        try {
            messages.send(to, message);
        } catch (MPIException e) {
            throw new ExchangeException("send to server " + to, e);
        }
    }

    @Override
    public int pollMessages(Consumer<byte[]> receiver) {
        try {
            return messages.poll(receiver);
        } catch (MPIException e) {
            throw new ExchangeException("receive from the other servers", e);
        }
    }

    @Override
    public @Nullable Team findTeam(List<Integer> members) {
        return teams.get(members);
    }

    @Override
    public Team createTeam(List<Integer> members) {
        try {
            Group world = MPI.COMM_WORLD.getGroup();
            Group group =
                    world.incl(members.stream().mapToInt(Integer::intValue).toArray());
            Team team = new MpiTeam(MPI.COMM_WORLD.createGroup(group, TEAM_TAG));
            group.free();
            world.free();
            teams.put(members, team);
            return team;
        } catch (MPIException e) {
            throw new ExchangeException("create a communicator of the servers " + members, e);
        }
    }

    /** Blocks until every server has made this call. */
    public void awaitAll() {
        try {
            MPI.COMM_WORLD.barrier();
        } catch (MPIException e) {
            throw new ExchangeException("wait for the other servers", e);
        }
    }

    /**
     * Ends MPI together with the other servers. A server that fails must exit without this, which would wait for them;
     * {@code mpirun} then ends the rest.
     */
    public void finish() {
        try {
            messages.finish();
            MPI.Finalize();
        } catch (MPIException e) {
            throw new ExchangeException("end MPI", e);
        }
    }
}
