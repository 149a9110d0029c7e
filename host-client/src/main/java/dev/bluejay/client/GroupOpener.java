package dev.bluejay.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.Limits;
import dev.bluejay.transport.TransportException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** How the ranks of a communicator open a group: over the host's MPI, so that all succeed or all fail. */
final class GroupOpener {
    // Each rank contributes these fields. In place of a server's number it may give FAILED or OFF.
    private static final int RANK = 0;
    private static final int SERVER = 1;
    private static final int SERIAL = 2;
    private static final int FIELDS = 3;
    private static final int FAILED = -1;
    private static final int OFF = -2;

    private static final AtomicInteger SERIALS = new AtomicInteger();

    private GroupOpener() {}

    static Group open(Intracomm comm) throws MPIException {
        int rank = MPI.COMM_WORLD.getRank();
        Client client;
        try {
            client = Client.join(rank, MPI.COMM_WORLD.getSize());
        } catch (BluejayException | TransportException e) {
            throw shareFailure(comm, members(gather(comm, rank, FAILED)), String.valueOf(e.getMessage()));
        }
        Session session = client.session();
        int[] table = gather(comm, rank, session == null ? OFF : session.server());
        List<Member> members = members(table);
        if (members.stream().anyMatch(member -> member.server() == FAILED)) {
            throw shareFailure(comm, members, "");
        }
        if (members.stream().anyMatch(member -> (member.server() == OFF) != (session == null))) {
            throw new BluejayException("BLUEJAY_MODE is off on some ranks only");
        }
        if (session == null) {
            return new Group(client, new HostMpiBackend(comm, false), members.size(), comm.getRank());
        }
        // The first member's rank and serial number make the name unique in the run.
        long id = ((long) table[RANK] << Integer.SIZE) + table[SERIAL];
        ServerBackend backend = new ServerBackend(session, client.route(), id, members, comm.getRank());
        client.locked(backend::open);
        return new Group(client, backend, members.size(), comm.getRank());
    }

    /** Gives every rank the cause of the first one that failed. */
    private static BluejayException shareFailure(Intracomm comm, List<Member> members, String ownCause)
            throws MPIException {
        int root = members.stream().map(Member::server).toList().indexOf(FAILED);
        byte[] cause = Arrays.copyOf(ownCause.getBytes(UTF_8), Limits.MESSAGE_BYTES);
        comm.bcast(cause, cause.length, MPI.BYTE, root);
        return new BluejayException("rank " + members.get(root).rank() + ": " + new String(cause, UTF_8).trim());
    }

    private static int[] gather(Intracomm comm, int rank, int server) throws MPIException {
        int[] table = new int[FIELDS * comm.getSize()];
        comm.allGather(new int[] {rank, server, SERIALS.incrementAndGet()}, FIELDS, MPI.INT, table, FIELDS, MPI.INT);
        return table;
    }

    private static List<Member> members(int[] table) {
        List<Member> members = new ArrayList<>();
        for (int entry = 0; entry < table.length; entry += FIELDS) {
            members.add(new Member(table[entry + RANK], table[entry + SERVER]));
        }
        return members;
    }
}
