package dev.bluejay.protocol;

import dev.bluejay.protocol.wire.Wire;

/** Why a call failed. The cause is one bounded line, whatever a peer put in it. */
public record Fault(Kind kind, String cause) {
    public enum Kind {
        BAD_REQUEST,
        SIZES_DISAGREE,
        NO_MEMORY,
        PEER_LOST
    }

    public Fault {
        cause = oneLine(cause);
    }

    public static Fault badRequest(String cause) {
        return new Fault(Kind.BAD_REQUEST, cause);
    }

    /** The same fault, with the rank that it came from named for its peers. */
    public Fault ofRank(int rank) {
        return new Fault(kind, "rank " + rank + ": " + cause);
    }

    /** The cut may leave half of a surrogate pair, which no encoding can carry. */
    public static String oneLine(String text) {
        return text.substring(0, Math.min(text.length(), Limits.CAUSE_CHARS))
                .replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
    }

    Wire.Fault toWire() {
        Wire.Fault.Kind code = switch (kind) {
            case BAD_REQUEST -> Wire.Fault.Kind.KIND_BAD_REQUEST;
            case SIZES_DISAGREE -> Wire.Fault.Kind.KIND_SIZES_DISAGREE;
            case NO_MEMORY -> Wire.Fault.Kind.KIND_NO_MEMORY;
            case PEER_LOST -> Wire.Fault.Kind.KIND_PEER_LOST;
        };
        return Wire.Fault.newBuilder().setKind(code).setCause(cause).build();
    }

    static Fault fromWire(Wire.Fault fault) {
        Kind kind = switch (fault.getKind()) {
            case KIND_SIZES_DISAGREE -> Kind.SIZES_DISAGREE;
            case KIND_NO_MEMORY -> Kind.NO_MEMORY;
            case KIND_PEER_LOST -> Kind.PEER_LOST;
            case KIND_BAD_REQUEST, KIND_UNSPECIFIED, UNRECOGNIZED -> Kind.BAD_REQUEST;
        };
        return new Fault(kind, fault.getCause());
    }
}
