package dev.bluejay.server.fuzz;

import static dev.bluejay.server.fuzz.Properties.require;
import static dev.bluejay.server.fuzz.Properties.requireOneLine;
import static java.lang.Math.addExact;
import static java.lang.Math.multiplyExact;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.collective.Collective;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Holds a request in which no fault is found to what the server then takes for granted. */
final class Requests {
    private Requests() {}

    /** Mutated varints seldom land on the edges of 64-bit arithmetic, so these numbers gather there. */
    static Request invent(FuzzedDataProvider input) {
        int members = input.consumeInt(0, 3);
        Operation operation = switch (input.pickValue(Operation.Kind.values())) {
            case ALLTOALL -> Operation.ALLTOALL;
            case BROADCAST -> Operation.broadcast((int) number(input));
            case ALLGATHER -> Operation.ALLGATHER;
        };
        boolean alltoall = operation.equals(Operation.ALLTOALL);
        HostBuffer send = inventBuffer(
                input, alltoall ? inventBlocks(input, members) : new Blocks.Single(number(input)), members);
        HostBuffer receive = switch (operation.kind()) {
            case ALLTOALL -> input.consumeBoolean() ? inventBuffer(input, inventBlocks(input, members), members) : send;
            case BROADCAST -> input.consumeBoolean() ? inventBuffer(input, send.blocks(), members) : send;
            case ALLGATHER -> inventBuffer(input, inventBlocks(input, members), members);
        };
        return new Request(0, 0, send, receive, RouteChoice.STAGED, false, operation, input.consumeBoolean());
    }

    private static Blocks inventBlocks(FuzzedDataProvider input, int members) {
        return members == 0
                ? new Blocks.Even(number(input))
                : new Blocks.Uneven(numbers(input, members), numbers(input, members));
    }

    /** Its length and its number of keys are often just right, or just wrong. Either end may be at an edge. */
    private static HostBuffer inventBuffer(FuzzedDataProvider input, Blocks blocks, int members) {
        Datatype datatype = input.pickValue(Datatype.values());
        int last = Math.max(members - 1, 0);
        long usedBytes = (blocks.displacement(last) + blocks.count(last)) * datatype.bytes();
        long lengthBytes = input.consumeBoolean() ? number(input) : usedBytes + nudge(input);
        List<Long> table = LongStream.range(0, input.consumeInt(1, 8)).boxed().toList();
        Keys keys = new Keys(table, input.consumeBoolean() ? number(input) : Limits.LEAST_PIECE_BYTES);
        long address = number(input) - (input.consumeBoolean() ? lengthBytes : 0);
        return new HostBuffer(address, lengthBytes, keys, datatype, blocks);
    }

    private static long[] numbers(FuzzedDataProvider input, int count) {
        return LongStream.generate(() -> number(input)).limit(count).toArray();
    }

    private static long number(FuzzedDataProvider input) {
        int bits = input.consumeInt(0, Long.SIZE);
        return (bits == 0 ? 0 : 1L << (bits - 1)) + nudge(input);
    }

    private static int nudge(FuzzedDataProvider input) {
        return (input.consumeInt(0, 4) + 2) % 5 - 2;
    }

    static void checkArithmetic(Request request) {
        HostBuffer all = request.send().blocks() instanceof Blocks.Single ? request.receive() : request.send();
        int fitting = all.blocks() instanceof Blocks.Uneven uneven
                ? uneven.members()
                : Math.clamp(all.lengthBytes() / Math.max(all.blockBytes(0), 1), 1, Limits.RANKS);
        for (int members : new int[] {fitting, 1, 3, Limits.RANKS}) {
            checkArithmetic(request, members);
        }
    }

    static void checkArithmetic(Request request, int members) {
        if (isFound(request.findFault(members))) {
            return;
        }
        HostBuffer send = request.send();
        HostBuffer receive = request.receive();
        require(!request.isEven() || send.blockBytes(0) == receive.blockBytes(0), "even blocks agree", request);
        checkOperation(request, members);
        checkBlocks(send, members);
        checkBlocks(receive, members);
        for (int rails = 1; rails <= Limits.RAILS; rails++) {
            if (!isFound(request.findKeyFault(rails))) {
                checkKeys(send, members, rails);
                checkKeys(receive, members, rails);
            }
        }
    }

    private static void checkOperation(Request request, int members) {
        Operation operation = request.operation();
        HostBuffer send = request.send();
        require(operation.root() >= 0 && operation.root() < members, "the root is a member", request);
        require(
                Collective.of(operation).sharesBlocks() == (send.blocks() instanceof Blocks.Single),
                "only a shared block stands for all",
                request);
        if (operation.kind() == Operation.Kind.BROADCAST && send.blockBytes(0) > 0) {
            require(
                    send.blockAddress(0) == request.receive().blockAddress(operation.root()),
                    "a member passes on what it got",
                    request);
        }
    }

    private static boolean isFound(Fault fault) {
        if (fault != null) {
            requireOneLine(fault.cause());
        }
        return fault != null;
    }

    /** The exact operations throw if the server's own would wrap. */
    private static void checkBlocks(HostBuffer buffer, int members) {
        long usedBytes = buffer.usedBytes(members);
        require(usedBytes <= Math.min(buffer.lengthBytes(), Limits.BUFFER_BYTES), "the blocks fit", buffer);
        for (int member : membersWithBytes(buffer, members)) {
            long bytes = multiplyExact(
                    buffer.blocks().count(member), buffer.datatype().bytes());
            long offset = multiplyExact(
                    buffer.blocks().displacement(member), buffer.datatype().bytes());
            long address = addExact(buffer.address(), offset);
            require(bytes > 0 && bytes == buffer.blockBytes(member), "a block has its size", buffer);
            require(address >= 0 && address == buffer.blockAddress(member), "a block has its address", buffer);
            require(offset >= 0 && addExact(offset, bytes) <= usedBytes, "a block is in its buffer", buffer);
            require(address + bytes > 0, "a block ends in the address space", buffer);
        }
    }

    private static void checkKeys(HostBuffer buffer, int members, int rails) {
        Keys keys = buffer.keys();
        for (int member : membersWithBytes(buffer, members)) {
            long address = buffer.blockAddress(member);
            for (long left = buffer.blockBytes(member); left > 0; ) {
                long bytes = Math.min(left, keys.leftInPiece(address));
                require(bytes > 0, "a transfer advances", buffer);
                for (int rail = 0; rail < rails; rail++) {
                    long first = keys.at(buffer.address(), address, rail, rails);
                    long last = keys.at(buffer.address(), address + bytes - 1, rail, rails);
                    require(first == last, "a transfer lies under one key", buffer);
                }
                address += bytes;
                left -= bytes;
            }
        }
    }

    /** Even blocks lie in order, so the outer two stand for all. */
    private static int[] membersWithBytes(HostBuffer buffer, int members) {
        IntStream candidates = buffer.isEven() ? IntStream.of(0, members - 1) : IntStream.range(0, members);
        return candidates.filter(member -> buffer.blocks().count(member) != 0).toArray();
    }
}
