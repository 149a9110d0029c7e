package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Call.Layout;
import dev.bluejay.server.sim.Call.Part;
import dev.bluejay.server.sim.HostMemory.Watcher;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.Direction;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Checks the way that the blocks of broadcasts and allgathers take, which the bytes that arrive do not show. */
final class SharedBlocks {
    /** One call's reads. */
    private static final class Tally {
        final long[] bytesByServer;
        final long[] exportedBytesByMember;

        Tally(int servers, int members) {
            bytesByServer = new long[servers];
            exportedBytesByMember = new long[members];
        }
    }

    private final Scenario scenario;
    private final Trace trace;
    private final Map<Integer, Tally> tallyByCall = new HashMap<>();

    SharedBlocks(Scenario scenario, Trace trace) {
        this.scenario = scenario;
        this.trace = trace;
    }

    /** Watches one of a member's buffers. */
    Watcher watch(Call call, int member, MemorySegment buffer) {
        return (server, direction, offset, bytes) -> {
            if (direction == Direction.WRITE) {
                checkWrite(call, member, offset, bytes);
            } else if (call.parts().get(member).hasSender(member)) {
                count(call, member, server, bytes);
            } else if (server != serverOf(call, member)) {
                checkRelay(call, member, buffer, offset, bytes);
                count(call, member, server, bytes);
            } else if (bytes > 1) {
                // One byte is the read that flushes the writes before it.
                throw new Violation(call + " reads member " + member + ", which has nothing to send");
            }
        };
    }

    /** For a call that has succeeded on the direct route. */
    void checkReads(Call call) {
        Part part = call.parts().getFirst();
        Tally tally = tallyOf(call);
        for (int server = 0; server < scenario.servers(); server++) {
            long neededBytes = bytesNeededBy(server, call);
            if (tally.bytesByServer[server] != neededBytes) {
                throw new Violation("server " + server + " has read " + tally.bytesByServer[server] + " bytes for "
                        + call + ", and needs " + neededBytes);
            }
        }
        for (int member = 0; part.isBroadcast() && member < call.parts().size(); member++) {
            if (tally.exportedBytesByMember[member] > part.send().blockBytes(0)) {
                throw new Violation("the block of " + call + " has left the node of member " + member + " twice");
            }
        }
        trace.add(part.isBroadcast() ? Event.BROADCAST_DIRECT : Event.ALLGATHER_DIRECT);
    }

    private static void checkWrite(Call call, int member, long offset, long bytes) {
        Part part = call.parts().get(member);
        Layout layout = part.receive();
        long start = Math.max(offset, layout.blockOffset(member));
        long end = Math.min(offset + bytes, layout.blockOffset(member) + layout.blockBytes(member));
        if (part.hasSender(member) && start < end) {
            throw new Violation(call + " writes the own block of member " + member);
        }
    }

    private void checkRelay(Call call, int member, MemorySegment buffer, long offset, long bytes) {
        byte[] expected = new byte[(int) (offset + bytes)];
        call.copyBlock(call.parts().get(member).operation().root(), member, expected, 0, expected.length);
        if (MemorySegment.ofArray(expected).asSlice(offset).mismatch(buffer.asSlice(offset, bytes)) >= 0) {
            throw new Violation(call + " reads its relay, member " + member + ", where the data is not yet in place");
        }
        trace.add(Event.RELAY_READ);
    }

    private void count(Call call, int member, int server, long bytes) {
        Tally tally = tallyOf(call);
        tally.bytesByServer[server] += bytes;
        tally.exportedBytesByMember[member] += server == serverOf(call, member) ? 0 : bytes;
    }

    /** Each block once, if the server has a member other than its sender. */
    private long bytesNeededBy(int server, Call call) {
        Part part = call.parts().getFirst();
        List<Integer> locals = IntStream.range(0, call.parts().size())
                .filter(member -> serverOf(call, member) == server)
                .boxed()
                .toList();
        return IntStream.range(0, call.parts().size())
                .filter(sender -> part.hasSender(sender) && locals.stream().anyMatch(local -> local != sender))
                .mapToLong(part.receive()::blockBytes)
                .sum();
    }

    private Tally tallyOf(Call call) {
        return tallyByCall.computeIfAbsent(
                call.number(), _ -> new Tally(scenario.servers(), call.parts().size()));
    }

    private int serverOf(Call call, int member) {
        return scenario.serverByRank().get(call.group().ranks().get(member));
    }
}
