package dev.bluejay.protocol;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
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
import java.util.List;

/** Turns a host's messages into what goes on its lane. */
public final class HostEncoder {
    /** What is left of a lane's message after a fragment's two tags, two lengths and flag. */
    private static final int FRAGMENT_BYTES = Limits.MESSAGE_BYTES - 8;

    private HostEncoder() {}

    /** Returns the encoded message, or its fragments if it is longer than a lane carries. */
    public static List<byte[]> encode(HostMessage message) {
        byte[] whole = toWire(message).toByteArray();
        if (whole.length <= Limits.MESSAGE_BYTES) {
            return List.of(whole);
        }
        List<byte[]> fragments = new ArrayList<>();
        for (int start = 0; start < whole.length; start += FRAGMENT_BYTES) {
            int bytes = Math.min(FRAGMENT_BYTES, whole.length - start);
            Wire.Fragment.Builder fragment = Wire.Fragment.newBuilder()
                    .setData(ByteString.copyFrom(whole, start, bytes))
                    .setLast(start + bytes == whole.length);
            fragments.add(
                    Wire.HostMessage.newBuilder().setFragment(fragment).build().toByteArray());
        }
        return fragments;
    }

    private static Wire.HostMessage toWire(HostMessage message) {
        Wire.HostMessage.Builder wire = Wire.HostMessage.newBuilder();
        switch (message) {
            case Hello hello ->
                wire.setHello(Wire.Hello.newBuilder()
                        .setVersion(hello.version())
                        .setSecret(hello.secret())
                        .setRank(hello.rank())
                        .setRanks(hello.ranks()));
            case Join join ->
                wire.setJoin(Wire.Join.newBuilder()
                        .setSecret(join.secret())
                        .setRank(join.rank())
                        .setRail(join.rail()));
            case FindServer find ->
                wire.setFindServer(Wire.FindServer.newBuilder().setServer(find.server()));
            case OpenDataLane open ->
                wire.setOpenDataLane(Wire.OpenDataLane.newBuilder()
                        .setSecret(open.secret())
                        .setRank(open.rank())
                        .setRail(open.rail())
                        .setServer(open.server()));
            case OpenGroup open -> wire.setOpenGroup(toWire(open));
            case Request request ->
                wire.setRequest(Wire.Request.newBuilder()
                        .setCookie(request.cookie())
                        .setGroup(request.group())
                        .setSend(toWire(request.send()))
                        .setReceive(toWire(request.receive()))
                        .setCollectiveValue(request.operation().kind().code())
                        .setRoot(request.operation().root())
                        .setKeep(request.keep())
                        .setRecoverable(request.recoverable())
                        .setDirect(request.route().direct())
                        .setObstacle(requireNonNullElse(request.route().obstacle(), "")));
            case Repeat repeat ->
                wire.setRepeat(
                        Wire.Repeat.newBuilder().setCookie(repeat.cookie()).setGroup(repeat.group()));
            case BadRequest bad ->
                wire.setRequest(Wire.Request.newBuilder()
                        .setCookie(bad.cookie())
                        .setGroup(bad.group())
                        .setKeep(bad.keep())
                        .setFault(bad.fault().toWire()));
            case CloseGroup close ->
                wire.setCloseGroup(Wire.CloseGroup.newBuilder().setGroup(close.group()));
            case Vote vote ->
                wire.setVote(Wire.Vote.newBuilder()
                        .setBallot(vote.ballot())
                        .setVoters(vote.voters())
                        .addAllNumbers(vote.numbers()));
            case CloseBallot close ->
                wire.setCloseBallot(Wire.CloseBallot.newBuilder().setBallot(close.ballot()));
            case Goodbye _ -> wire.setGoodbye(Wire.Goodbye.getDefaultInstance());
        }
        return wire.build();
    }

    private static Wire.OpenGroup.Builder toWire(OpenGroup open) {
        Wire.OpenGroup.Builder wire = Wire.OpenGroup.newBuilder().setGroup(open.group());
        for (Member member : open.members()) {
            wire.addRanks(member.rank()).addServers(member.server());
        }
        return wire;
    }

    private static Wire.Buffer.Builder toWire(HostBuffer buffer) {
        List<Long> keys = buffer.keys().table();
        Wire.Buffer.Builder wire = Wire.Buffer.newBuilder()
                .setAddress(buffer.address())
                .setLength(buffer.lengthBytes())
                .setKey(keys.getFirst())
                .setPieceBytes(buffer.keys().pieceBytes())
                .setDatatypeValue(buffer.datatype().code());
        for (int index = 1; index < keys.size(); index++) {
            wire.addMoreKeys(keys.get(index));
        }
        switch (buffer.blocks()) {
            case Blocks.Even even -> wire.setCount(even.count());
            case Blocks.Single single -> wire.setCount(single.count());
            case Blocks.Uneven uneven -> {
                for (int member = 0; member < uneven.members(); member++) {
                    wire.addCounts(uneven.count(member)).addDisplacements(uneven.displacement(member));
                }
            }
        }
        return wire;
    }
}
