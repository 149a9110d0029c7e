package dev.bluejay.server;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.observe.JobTracker;
import dev.bluejay.transport.Transport;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Has the JVM load and compile what a job needs, while the program is still starting. Otherwise its first call would
 * take a tenth of a second, and the next hundreds ten times their due. Two engines of their own serve a made-up rank
 * each, on a transport and an exchange that move no data.
 */
final class WarmUp implements EngineObserver {
    private static final List<Member> MEMBERS = List.of(new Member(0, 0), new Member(1, 1));
    private static final long STAGING_BYTES = 1 << 20;
    private static final String SECRET = "none";

    /** The compiler takes a method after about 200 calls, and a round has sixteen jobs. */
    private static final int ROUNDS = 36;

    /**
     * A tenth of a core that a rank wants too. With less, the engine would wait long for this thread whenever that holds
     * a class's lock, or has to stop for the collector.
     */
    private static final int NICENESS = 10;

    private final JobTracker jobs = new JobTracker();
    private final List<PretendNode> nodes = PretendNode.connected(MEMBERS.size());
    private final List<Engine> engines = new ArrayList<>();

    private WarmUp() {}

    /** Lowers the priority of the calling thread alone, for good. On Linux the JVM ignores its own priorities. */
    static void giveWay() {
        try {
            HugePages.libc("nice", FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT))
                    .invokeExact(NICENESS);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** Goes on until it is done or no longer wanted, and returns how many jobs it has run. */
    static long run(BooleanSupplier wanted) {
        WarmUp warmUp = new WarmUp();
        try (Arena arena = Arena.ofConfined()) {
            warmUp.start(arena);
            for (int round = 0; round < ROUNDS && wanted.getAsBoolean(); round++) {
                warmUp.runRound(round);
            }
        }
        return warmUp.jobs.completed();
    }

    @Override
    public JobObserver onPosted(JobId job, int ranks) {
        return jobs.track(job, ranks);
    }

    @Override
    public void onEvent(ServerEvent event) {}

    private void start(Arena arena) {
        Server.Settings settings = new Server.Settings(
                "", List.of(""), STAGING_BYTES, Transport.DEFAULT_PEER_TIMEOUT, Server.Hosts.knowing(SECRET, 1));
        for (PretendNode node : nodes) {
            engines.add(new Engine(node, node, arena.allocate(STAGING_BYTES), settings, this));
        }
        for (Member member : MEMBERS) {
            int other = 1 - member.server();
            nodes.get(member.server()).connect(false, new Hello(Limits.VERSION, SECRET, member.rank(), MEMBERS.size()));
            nodes.get(other).connect(true, new OpenDataLane(SECRET, member.rank(), 0, other));
        }
        settle();
    }

    private void runRound(int group) {
        sayAll(new OpenGroup(group, MEMBERS));
        for (RouteChoice route : List.of(RouteChoice.STAGED, RouteChoice.DIRECT)) {
            for (long bytes : new long[] {64, 100_000}) {
                Blocks blocks = group % 2 == 0
                        ? new Blocks.Even(bytes)
                        : new Blocks.Uneven(new long[] {bytes, bytes}, new long[] {0, bytes});
                HostBuffer buffer = new HostBuffer(0, 2 * bytes, 0, Datatype.BYTE, blocks);
                HostBuffer block = new HostBuffer(0, bytes, 0, Datatype.BYTE, new Blocks.Single(bytes));
                boolean recoverable = group % 4 < 2;
                sayAll(new Request(0, group, buffer, buffer, route, recoverable, Operation.ALLTOALL, true));
                sayAll(
                        switch (group % 3) {
                            case 0 -> new Repeat(0, group);
                            case 1 ->
                                new Request(0, group, block, buffer, route, recoverable, Operation.ALLGATHER, false);
                            default ->
                                new Request(0, group, block, block, route, recoverable, Operation.broadcast(0), false);
                        });
            }
        }
        sayAll(new CloseGroup(group));
    }

    private void sayAll(HostMessage message) {
        nodes.forEach(node -> node.say(message));
        settle();
    }

    private void settle() {
        while (engines.getFirst().poll(0) + engines.getLast().poll(0) > 0) {
            Thread.yield();
        }
    }
}
