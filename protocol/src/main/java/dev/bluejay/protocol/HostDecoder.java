package dev.bluejay.protocol;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.CloseBallot;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.FindServer;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.wire.Wire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one host's lane. What spoils only one call comes out as a {@link BadRequest}; what leaves the host's intent
 * unknown is a {@link ProtocolException}.
 */
public final class HostDecoder {
    /** Parsed into again and again, and read without building, which spares a third of a request's garbage. */
    private final Wire.HostMessage.Builder scratch = Wire.HostMessage.newBuilder();

    private ByteString fragments = ByteString.EMPTY;

    /** Returns the message that these bytes hold or complete, or null if more fragments are to come. */
    public @Nullable HostMessage decode(byte[] bytes) throws ProtocolException {
        try {
            Wire.HostMessageOrBuilder message = scratch.clear().mergeFrom(bytes);
            if (message.hasFragment()) {
                return append(message.getFragment());
            }
            if (!fragments.isEmpty()) {
                throw new ProtocolException("a message came between the fragments of another");
            }
            return fromWire(message);
        } catch (InvalidProtocolBufferException e) {
            throw new ProtocolException("a message is malformed: " + e.getMessage());
        }
    }

    private @Nullable HostMessage append(Wire.Fragment fragment)
            throws ProtocolException, InvalidProtocolBufferException {
        ByteString joined = fragments.concat(fragment.getData());
        if (joined.size() > Limits.JOINED_BYTES) {
            throw new ProtocolException("a message is longer than the limit of " + Limits.JOINED_BYTES + " bytes");
        }
        fragments = fragment.getLast() ? ByteString.EMPTY : joined;
        return fragment.getLast() ? fromWire(Wire.HostMessage.parseFrom(joined)) : null;
    }

    private static HostMessage fromWire(Wire.HostMessageOrBuilder message) throws ProtocolException {
        return switch (message.getBodyCase()) {
            case HELLO -> hello(message.getHello());
            case JOIN -> join(message.getJoin());
            case FIND_SERVER -> new FindServer(message.getFindServer().getServer());
            case OPEN_DATA_LANE -> openDataLane(message.getOpenDataLane());
            case OPEN_GROUP -> openGroup(message.getOpenGroup());
            case REQUEST -> request(message.getRequestOrBuilder());
            case REPEAT ->
                new Repeat(message.getRepeat().getCookie(), message.getRepeat().getGroup());
            case CLOSE_GROUP -> new CloseGroup(message.getCloseGroup().getGroup());
            case VOTE -> vote(message.getVote());
            case CLOSE_BALLOT -> new CloseBallot(message.getCloseBallot().getBallot());
            case GOODBYE -> new Goodbye();
            case FRAGMENT -> throw new ProtocolException("a fragment holds a fragment");
            case BODY_NOT_SET -> throw new ProtocolException("a message is empty or of an unknown kind");
        };
    }

    private static Hello hello(Wire.Hello hello) throws ProtocolException {
        if (hello.getVersion() != Limits.VERSION) {
            throw new ProtocolException("the host speaks protocol version "
                    + Integer.toUnsignedString(hello.getVersion()) + " and the server version " + Limits.VERSION
                    + "; use the same release of Bluejay on both");
        }
        requireBelow("the number of ranks", hello.getRanks(), Limits.RANKS + 1);
        requireBelow("the rank", hello.getRank(), hello.getRanks());
        return new Hello(hello.getVersion(), hello.getSecret(), hello.getRank(), hello.getRanks());
    }

    private static Join join(Wire.Join join) throws ProtocolException {
        requireBelow("the rank", join.getRank(), Limits.RANKS);
        requireBelow("a lane's rail", join.getRail(), Limits.RAILS);
        return new Join(join.getSecret(), join.getRank(), join.getRail());
    }

    private static OpenDataLane openDataLane(Wire.OpenDataLane open) throws ProtocolException {
        requireBelow("the rank", open.getRank(), Limits.RANKS);
        requireBelow("a lane's rail", open.getRail(), Limits.RAILS);
        return new OpenDataLane(open.getSecret(), open.getRank(), open.getRail(), open.getServer());
    }

    private static OpenGroup openGroup(Wire.OpenGroup open) throws ProtocolException {
        if (open.getRanksCount() == 0 || open.getRanksCount() != open.getServersCount()) {
            throw new ProtocolException(
                    "a group lists " + open.getRanksCount() + " ranks and " + open.getServersCount() + " servers");
        }
        List<Member> members = new ArrayList<>();
        BitSet listed = new BitSet();
        for (int i = 0; i < open.getRanksCount(); i++) {
            int rank = open.getRanks(i);
            requireBelow("a member's rank", rank, Limits.RANKS);
            requireBelow("a member's server", open.getServers(i), Limits.RANKS);
            if (listed.get(rank)) {
                throw new ProtocolException("a group lists rank " + rank + " twice");
            }
            listed.set(rank);
            members.add(new Member(rank, open.getServers(i)));
        }
        return new OpenGroup(open.getGroup(), List.copyOf(members));
    }

    private static Vote vote(Wire.Vote vote) throws ProtocolException {
        if (vote.getVoters() == 0) {
            throw new ProtocolException("a ballot must have a voter");
        }
        requireBelow("the number of voters", vote.getVoters(), Limits.RANKS + 1);
        requireBelow("the length of a vote", vote.getNumbersCount(), Limits.VOTE_NUMBERS + 1);
        return new Vote(vote.getBallot(), vote.getVoters(), List.copyOf(vote.getNumbersList()));
    }

    private static HostMessage request(Wire.RequestOrBuilder request) {
        if (request.hasFault()) {
            return bad(request, Fault.fromWire(request.getFault()));
        }
        try {
            Operation operation = Operation.withCode(request.getCollectiveValue(), request.getRoot());
            return new Request(
                    request.getCookie(),
                    request.getGroup(),
                    buffer("send", request.getSendOrBuilder(), operation.sendsOneBlock()),
                    buffer("receive", request.getReceiveOrBuilder(), operation.receivesOneBlock()),
                    route(request),
                    request.getRecoverable(),
                    operation,
                    request.getKeep());
        } catch (ProtocolException e) {
            return bad(request, Fault.badRequest(e.getMessage()));
        }
    }

    private static BadRequest bad(Wire.RequestOrBuilder request, Fault fault) {
        return new BadRequest(request.getCookie(), request.getGroup(), fault, request.getKeep());
    }

    private static RouteChoice route(Wire.RequestOrBuilder request) {
        if (!request.getObstacle().isEmpty()) {
            return RouteChoice.stagedFor(request.getObstacle());
        }
        return request.getDirect() ? RouteChoice.DIRECT : RouteChoice.STAGED;
    }

    private static HostBuffer buffer(String role, Wire.BufferOrBuilder buffer, boolean single)
            throws ProtocolException {
        // A byte on the wire becomes many in memory, so this cannot wait for the session's own count.
        if ((long) buffer.getCountsCount() + buffer.getMoreKeysCount() > Limits.TABLE_ENTRIES) {
            throw new ProtocolException(
                    "the " + role + " buffer has more than " + Limits.TABLE_ENTRIES + " counts and keys");
        }
        Datatype datatype = Datatype.withCode(buffer.getDatatypeValue());
        if (datatype == null) {
            throw new ProtocolException(
                    "the " + role + " buffer has the unknown datatype " + buffer.getDatatypeValue());
        }
        return new HostBuffer(
                buffer.getAddress(), buffer.getLength(), keys(buffer), datatype, blocks(role, buffer, single));
    }

    private static Keys keys(Wire.BufferOrBuilder buffer) {
        Long[] table = new Long[1 + buffer.getMoreKeysCount()];
        Arrays.setAll(table, index -> index == 0 ? buffer.getKey() : buffer.getMoreKeys(index - 1));
        return new Keys(List.of(table), buffer.getPieceBytes());
    }

    private static Blocks blocks(String role, Wire.BufferOrBuilder buffer, boolean single) throws ProtocolException {
        int members = buffer.getCountsCount();
        if (members != buffer.getDisplacementsCount()) {
            throw new ProtocolException("the " + role + " buffer has " + members + " counts but "
                    + buffer.getDisplacementsCount() + " displacements");
        }
        if (members == 0) {
            return single ? new Blocks.Single(buffer.getCount()) : new Blocks.Even(buffer.getCount());
        }
        if (single) {
            throw new ProtocolException("the " + role + " buffer holds one block, but has a table of counts");
        }
        if (buffer.getCount() != 0) {
            throw new ProtocolException("the " + role + " buffer has both one count and a table of counts");
        }
        long[] counts = new long[members];
        long[] displacements = new long[members];
        for (int member = 0; member < members; member++) {
            counts[member] = buffer.getCounts(member);
            displacements[member] = buffer.getDisplacements(member);
        }
        return new Blocks.Uneven(counts, displacements);
    }

    private static void requireBelow(String what, int value, int bound) throws ProtocolException {
        if (Integer.compareUnsigned(value, bound) >= 0) {
            throw new ProtocolException(
                    what + " is " + Integer.toUnsignedString(value) + ", but must be below " + bound);
        }
    }
}
