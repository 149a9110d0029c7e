package dev.bluejay.protocol;

/**
 * What all members of a call must ask for alike, apart from sizes.
 *
 * @param root a place among the group's members, or 0 if the kind has no root
 */
public record Operation(Kind kind, int root) {
    public static final Operation ALLTOALL = new Operation(Kind.ALLTOALL, 0);
    public static final Operation ALLGATHER = new Operation(Kind.ALLGATHER, 0);

    /** The collectives. Each has its number on the wire. */
    public enum Kind {
        ALLTOALL(0),
        BROADCAST(1),
        ALLGATHER(2);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }
    }

    public static Operation broadcast(int root) {
        return new Operation(Kind.BROADCAST, root);
    }

    /** Reads the two numbers that stand for an operation on a wire. */
    public static Operation withCode(int code, int root) throws ProtocolException {
        return switch (code) {
            case 0 -> ALLTOALL;
            case 1 -> broadcast(root);
            case 2 -> ALLGATHER;
            default -> throw new ProtocolException("the collective " + code + " is unknown");
        };
    }

    /** Words that follow "calls". */
    public String describe() {
        return switch (kind) {
            case ALLTOALL -> "an alltoall";
            case BROADCAST -> "a broadcast with root " + root;
            case ALLGATHER -> "an allgather";
        };
    }

    boolean sendsOneBlock() {
        return kind != Kind.ALLTOALL;
    }

    boolean receivesOneBlock() {
        return kind == Kind.BROADCAST;
    }
}
