package dev.bluejay.protocol;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.bluejay.protocol.wire.Wire;
import java.util.List;

/** What a server says to a host rank. Success needs no message: the request's cookie arrives as immediate data. */
public sealed interface ServerMessage {
    /** A lane has been admitted. The first one's gives the endpoint of each lane that the host must add. */
    record Welcome(
            int version,
            int server,
            List<String> furtherLanes,
            boolean hasDirectRoute,
            boolean hasBallots,
            boolean hasCollectives)
            implements ServerMessage {
        /** One that offers alltoalls alone. */
        public Welcome(int version, int server, List<String> furtherLanes, boolean hasDirectRoute, boolean hasBallots) {
            this(version, server, furtherLanes, hasDirectRoute, hasBallots, false);
        }

        /** One that offers no ballots. */
        public Welcome(int version, int server, List<String> furtherLanes, boolean hasDirectRoute) {
            this(version, server, furtherLanes, hasDirectRoute, false);
        }

        /** One that asks for nothing more. */
        public static Welcome plain(int server) {
            return new Welcome(Limits.VERSION, server, List.of(), false);
        }
    }

    /** Where the server that the host has asked for takes data lanes. */
    record ServerAddress(String endpoint) implements ServerMessage {}

    /** A request that asked for the direct route, or would have, takes the staged one. */
    record Rerouted(int cookie, String cause) implements ServerMessage {
        public Rerouted {
            cause = Fault.oneLine(cause);
        }
    }

    /** Answers a vote. A ballot that is not complete has no sums. */
    record BallotResult(long ballot, boolean complete, List<Long> sums) implements ServerMessage {
        public static BallotResult incomplete(long ballot) {
            return new BallotResult(ballot, false, List.of());
        }
    }

    /** One request has failed, and nothing will touch its buffers. */
    record Failure(int cookie, Fault fault) implements ServerMessage {}

    /** The session is over. The host must close its lane before it reports that. */
    record Refusal(String cause) implements ServerMessage {
        public Refusal {
            cause = Fault.oneLine(cause);
        }
    }

    default byte[] encode() {
        Wire.ServerMessage.Builder wire = Wire.ServerMessage.newBuilder();
        switch (this) {
            case Welcome welcome ->
                wire.setWelcome(Wire.Welcome.newBuilder()
                        .setVersion(welcome.version())
                        .setServer(welcome.server())
                        .addAllFurtherLanes(welcome.furtherLanes())
                        .setHasDirectRoute(welcome.hasDirectRoute())
                        .setHasBallots(welcome.hasBallots())
                        .setHasCollectives(welcome.hasCollectives()));
            case ServerAddress address ->
                wire.setServerAddress(Wire.ServerAddress.newBuilder().setEndpoint(address.endpoint()));
            case Rerouted rerouted ->
                wire.setRerouted(
                        Wire.Rerouted.newBuilder().setCookie(rerouted.cookie()).setCause(rerouted.cause()));
            case BallotResult result ->
                wire.setBallotResult(Wire.BallotResult.newBuilder()
                        .setBallot(result.ballot())
                        .setComplete(result.complete())
                        .addAllSums(result.sums()));
            case Failure failure ->
                wire.setFailure(Wire.Failure.newBuilder()
                        .setCookie(failure.cookie())
                        .setFault(failure.fault().toWire()));
            case Refusal refusal -> wire.setRefusal(Wire.Refusal.newBuilder().setCause(refusal.cause()));
        }
        return wire.build().toByteArray();
    }

    static ServerMessage decode(byte[] bytes) throws ProtocolException {
        Wire.ServerMessage wire;
        try {
            wire = Wire.ServerMessage.parseFrom(bytes);
        } catch (InvalidProtocolBufferException e) {
            throw new ProtocolException("a message is malformed: " + e.getMessage());
        }
        return switch (wire.getBodyCase()) {
            case WELCOME -> welcome(wire.getWelcome());
            case SERVER_ADDRESS -> new ServerAddress(wire.getServerAddress().getEndpoint());
            case REROUTED ->
                new Rerouted(wire.getRerouted().getCookie(), wire.getRerouted().getCause());
            case BALLOT_RESULT -> ballotResult(wire.getBallotResult());
            case FAILURE ->
                new Failure(
                        wire.getFailure().getCookie(),
                        Fault.fromWire(wire.getFailure().getFault()));
            case REFUSAL -> new Refusal(wire.getRefusal().getCause());
            case BODY_NOT_SET -> throw new ProtocolException("a message is empty or of an unknown kind");
        };
    }

    private static Welcome welcome(Wire.Welcome welcome) throws ProtocolException {
        if (welcome.getFurtherLanesCount() >= Limits.LANES) {
            throw new ProtocolException("a session cannot have more than " + Limits.LANES + " lanes");
        }
        return new Welcome(
                welcome.getVersion(),
                welcome.getServer(),
                List.copyOf(welcome.getFurtherLanesList()),
                welcome.getHasDirectRoute(),
                welcome.getHasBallots(),
                welcome.getHasCollectives());
    }

    private static BallotResult ballotResult(Wire.BallotResult result) {
        return new BallotResult(result.getBallot(), result.getComplete(), List.copyOf(result.getSumsList()));
    }
}
