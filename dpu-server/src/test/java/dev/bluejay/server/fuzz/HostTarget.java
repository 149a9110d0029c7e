package dev.bluejay.server.fuzz;

import static dev.bluejay.server.fuzz.Properties.require;
import static dev.bluejay.server.fuzz.Properties.requireFitsLane;
import static dev.bluejay.server.fuzz.Properties.requireOneLine;
import static dev.bluejay.server.fuzz.Properties.requireSame;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.google.protobuf.ByteString;
import dev.bluejay.protocol.ClassicDecoder;
import dev.bluejay.protocol.HostDecoder;
import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.wire.Wire;
import java.util.List;

/** What a server reads from hosts, and what it then does with their requests. */
public final class HostTarget {
    private HostTarget() {}

    public static void fuzzerTestOneInput(FuzzedDataProvider input) throws ProtocolException {
        byte[] selector = input.consumeBytes(1);
        switch (selector.length == 0 ? 0 : selector[0] & 3) {
            case 0 -> decodeWholeAndInFragments(input.consumeRemainingAsBytes());
            case 1 -> decodeSequence(input);
            case 2 -> decodeClassic(input.consumeRemainingAsBytes());
            default -> check(Requests.invent(input));
        }
    }

    private static void decodeWholeAndInFragments(byte[] bytes) throws ProtocolException {
        HostMessage whole = tryDecode(List.of(bytes));
        int cut = bytes.length / 3;
        HostMessage joined =
                tryDecode(List.of(fragment(bytes, 0, cut, false), fragment(bytes, cut, bytes.length, true)));
        // Only a fragment may differ, since one cannot hold another.
        if (joined != null) {
            requireSame(whole, joined, "a message means the same in fragments");
        }
        check(whole);
    }

    /** One lane's messages, up to the first that ends its session. Some are wrapped as fragments. */
    private static void decodeSequence(FuzzedDataProvider input) throws ProtocolException {
        HostDecoder decoder = new HostDecoder();
        while (input.remainingBytes() > 0) {
            int form = input.consumeInt(0, 2);
            byte[] bytes = input.consumeBytes(input.consumeInt(0, 255));
            HostMessage message;
            try {
                message = decoder.decode(form == 0 ? bytes : fragment(bytes, 0, bytes.length, form == 2));
            } catch (ProtocolException e) {
                requireOneLine(e.getMessage());
                return;
            }
            HostMessage alone = form == 0 ? tryDecode(List.of(bytes)) : null;
            if (alone instanceof Request) {
                requireSame(alone, message, "a request takes nothing from the messages before it");
            }
            check(message);
        }
    }

    private static void decodeClassic(byte[] bytes) {
        for (int ranks : new int[] {1, 3, Limits.RANKS}) {
            try {
                switch (ClassicDecoder.decode(bytes, ranks)) {
                    case Request request -> {
                        require(request.send().lengthBytes() <= Integer.MAX_VALUE, "a region is under 2 GiB", request);
                        Requests.checkArithmetic(request, ranks);
                    }
                    case BadRequest bad -> requireOneLine(bad.fault().cause());
                    default -> require(bytes.length == 1, "only one byte says goodbye", bytes.length);
                }
            } catch (ProtocolException e) {
                requireOneLine(e.getMessage());
            }
        }
    }

    private static void check(HostMessage message) throws ProtocolException {
        switch (message) {
            case null -> {
                return;
            }
            case Hello hello -> {
                require(hello.ranks() <= Limits.RANKS, "a run is within the limit", hello);
                require(isBelow(hello.rank(), hello.ranks()), "a rank is in its run", hello);
            }
            case Join join ->
                require(
                        isBelow(join.rank(), Limits.RANKS) && isBelow(join.rail(), Limits.RAILS),
                        "it is in range",
                        join);
            case OpenGroup open -> checkMembers(open.members());
            case Request request -> Requests.checkArithmetic(request);
            case BadRequest bad -> requireOneLine(bad.fault().cause());
            default -> {}
        }
        HostDecoder decoder = new HostDecoder();
        HostMessage again = null;
        for (byte[] piece : HostEncoder.encode(message)) {
            requireFitsLane(piece);
            again = decoder.decode(piece);
        }
        requireSame(message, again, "a message survives a round trip");
    }

    private static void checkMembers(List<Member> members) {
        long distinct = members.stream().mapToInt(Member::rank).distinct().count();
        require(distinct > 0 && distinct == members.size(), "a group has members, each once", members);
        for (Member member : members) {
            require(
                    isBelow(member.rank(), Limits.RANKS) && isBelow(member.server(), Limits.RANKS),
                    "a member is in range",
                    member);
        }
    }

    private static boolean isBelow(int value, int bound) {
        return value >= 0 && value < bound;
    }

    /** Returns null for what is refused or incomplete. */
    private static HostMessage tryDecode(List<byte[]> pieces) {
        HostDecoder decoder = new HostDecoder();
        HostMessage message = null;
        try {
            for (byte[] piece : pieces) {
                message = decoder.decode(piece);
            }
            return message;
        } catch (ProtocolException e) {
            requireOneLine(e.getMessage());
            return null;
        }
    }

    private static byte[] fragment(byte[] bytes, int start, int end, boolean last) {
        Wire.Fragment.Builder fragment = Wire.Fragment.newBuilder()
                .setData(ByteString.copyFrom(bytes, start, end - start))
                .setLast(last);
        return Wire.HostMessage.newBuilder().setFragment(fragment).build().toByteArray();
    }
}
