package dev.bluejay.server.fuzz;

import static dev.bluejay.server.fuzz.Properties.require;
import static dev.bluejay.server.fuzz.Properties.requireFitsLane;
import static dev.bluejay.server.fuzz.Properties.requireOneLine;
import static dev.bluejay.server.fuzz.Properties.requireSame;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.protocol.ServerMessage.Failure;
import dev.bluejay.protocol.ServerMessage.Refusal;
import dev.bluejay.protocol.ServerMessage.Rerouted;
import dev.bluejay.protocol.ServerMessage.Welcome;
import dev.bluejay.server.cluster.ControlCodec;
import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.Unreadable;
import dev.bluejay.server.collective.Intent;
import dev.bluejay.server.collective.Sizes;
import java.nio.BufferUnderflowException;
import java.util.Arrays;

/** What servers say: to a Java host, and to each other. */
public final class ServerTarget {
    private static final ControlCodec CODEC = new ControlCodec();

    private ServerTarget() {}

    public static void fuzzerTestOneInput(byte[] input) throws ProtocolException {
        if (input.length == 0) {
            return;
        }
        byte[] bytes = Arrays.copyOfRange(input, 1, Math.min(input.length, 1 + Limits.MESSAGE_BYTES));
        switch (input[0] & 3) {
            case 0 -> decodeAsHost(bytes);
            case 1 -> decodeAsServer(bytes);
            case 2 -> passOn(new String(bytes, UTF_8));
            // Short inputs then reach the place where a cause is cut.
            default -> passOn("\u20ac".repeat(Limits.CAUSE_CHARS - 10) + new String(bytes, UTF_8));
        }
    }

    private static void decodeAsHost(byte[] bytes) throws ProtocolException {
        ServerMessage message;
        try {
            message = ServerMessage.decode(bytes);
        } catch (ProtocolException e) {
            requireOneLine(e.getMessage());
            return;
        }
        check(message);
    }

    private static void decodeAsServer(byte[] bytes) {
        ControlMessage message;
        try {
            message = CODEC.decode(bytes);
        } catch (BufferUnderflowException
                | IndexOutOfBoundsException
                | NegativeArraySizeException
                | IllegalArgumentException
                | IllegalStateException _) {
            // Servers trust one another, so what no server could have written is a broken invariant.
            return;
        }
        check(message);
    }

    /** A host's own words reach other servers and other hosts. */
    private static void passOn(String cause) throws ProtocolException {
        Fault fault = Fault.badRequest(cause).ofRank(1);
        JobId job = new JobId(1, 2);
        Intent intent = new Intent(Operation.broadcast(6), 7);
        check(new Report(job, 1, 2, 3, 4, 5, intent, Sizes.NONE, RouteChoice.stagedFor("a" + cause), true, fault));
        check(new Unreadable(1, cause));
        check(new Rerouted(1, cause));
        check(new Rejection(job, fault));
        check(new Departure(1, Departure.Manner.BUSY, cause));
        check(new Failure(1, fault));
        check(new Refusal(cause));
    }

    private static void check(ServerMessage message) throws ProtocolException {
        byte[] encoded = message.encode();
        switch (message) {
            case Welcome welcome -> require(welcome.furtherLanes().size() < Limits.LANES, "lanes are few", welcome);
            case Failure failure -> checkCause(failure.fault().cause(), encoded);
            case Refusal refusal -> checkCause(refusal.cause(), encoded);
            default -> {}
        }
        requireSame(message, ServerMessage.decode(encoded), "a message survives a round trip");
    }

    private static void check(ControlMessage message) {
        byte[] encoded = CODEC.encode(message);
        switch (message) {
            case Rejection rejection -> checkCause(rejection.fault().cause(), encoded);
            case Departure departure -> checkCause(departure.fault().cause(), encoded);
            default -> {}
        }
        requireSame(message, CODEC.decode(encoded), "a message survives a round trip");
    }

    private static void checkCause(String cause, byte[] message) {
        requireOneLine(cause);
        requireFitsLane(message);
    }
}
