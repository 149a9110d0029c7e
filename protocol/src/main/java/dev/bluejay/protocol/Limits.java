package dev.bluejay.protocol;

/** The protocol's version and bounds. */
public final class Limits {
    public static final int VERSION = 1;

    /** The longest message on a lane. A host cuts longer ones into fragments. */
    public static final int MESSAGE_BYTES = 4096;

    /** The longest message once its fragments are joined: room for the count tables of {@link #RANKS} ranks. */
    public static final int JOINED_BYTES = 32 << 20;

    public static final int RANKS = 1 << 20;

    /** The most that one buffer's blocks may span. A job takes all its turns even if it fails, so it must be finite. */
    public static final long BUFFER_BYTES = 1L << 40;

    /** The most ranks on one server. A list of them fits a message between servers. */
    public static final int SESSIONS = 512;

    /**
     * The most groups that a server keeps for the session that opened them first. Open MPI has no more communicators.
     */
    public static final int GROUPS = 1 << 16;

    /** The most requests of one session whose outcome the server has yet to send. */
    public static final int REQUESTS = 1 << 16;

    /** The most members, counts and keys in all those groups and requests: two uneven calls among {@link #RANKS}. */
    public static final long TABLE_ENTRIES = 6L * RANKS;

    /** The most votes of one session that await their results. A further one is not counted. */
    public static final int VOTES = 1 << 16;

    /** The most numbers in a vote. */
    public static final int VOTE_NUMBERS = 16;

    /** The most results and changes of route that wait for a host which goes on asking, but does not listen. */
    public static final int UNREAD_MESSAGES = 1 << 18;

    /** The most data lanes on one server: enough for 256 nodes of 32 ranks. */
    public static final int DATA_LANES = 8192;

    /** The most pieces that a request sends from on the direct route. Each takes a message between servers. */
    public static final int DIRECT_PIECES = 4096;

    /** The most lanes of a session. */
    public static final int LANES = 16;

    /** The most devices that one end of a session uses. */
    public static final int RAILS = 8;

    /** The smallest piece in which a buffer may be registered. */
    public static final int LEAST_PIECE_BYTES = 4096;

    /** The longest cause. At three bytes a character, a message that holds one still fits a lane. */
    public static final int CAUSE_CHARS = 1000;

    private Limits() {}
}
