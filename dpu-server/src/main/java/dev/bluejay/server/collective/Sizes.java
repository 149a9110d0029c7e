package dev.bluejay.server.collective;

import dev.bluejay.protocol.Fault;
import org.jspecify.annotations.Nullable;

/**
 * A summary of some requests' block sizes, which shows whether their ranks agree, and is enough to plan a job.
 *
 * @param even whether no request has a table of counts
 * @param balance a hash of (source, destination, bytes) summed over the blocks sent, less that over the blocks
 *     received; over all requests it is zero if the counts agree
 */
public record Sizes(
        boolean even,
        long smallestBytes,
        int smallestRank,
        long largestBytes,
        int largestRank,
        long balance,
        long sentBytes,
        long receivedBytes) {
    /** The summary of no request. */
    public static final Sizes NONE = new Sizes(true, Long.MAX_VALUE, 0, 0, 0, 0, 0, 0);

    /** All that a summary can tell of tables that disagree. An {@link Audit} tells where. */
    public static final Fault IMBALANCE =
            disagreement("some rank's send count is not the count that its peer receives");

    public Sizes plus(Sizes other) {
        if (smallestBytes == NONE.smallestBytes) {
            return other;
        }
        Sizes smallest = other.smallestBytes < smallestBytes ? other : this;
        Sizes largest = other.largestBytes > largestBytes ? other : this;
        return new Sizes(
                even && other.even,
                smallest.smallestBytes,
                smallest.smallestRank,
                largest.largestBytes,
                largest.largestRank,
                balance + other.balance,
                saturatedSum(sentBytes, other.sentBytes),
                saturatedSum(receivedBytes, other.receivedBytes));
    }

    /** Blocks may overlap, so their sum has no bound. */
    private static long saturatedSum(long bytes, long moreBytes) {
        return Math.min(bytes, Long.MAX_VALUE - moreBytes) + moreBytes;
    }

    /** Says how the ranks disagree, if this sums up all their requests. */
    public @Nullable Fault findDisagreement() {
        if (even && smallestBytes != largestBytes) {
            return disagreement("rank " + smallestRank + " has blocks of " + smallestBytes + " bytes, and rank "
                    + largestRank + " of " + largestBytes);
        }
        return balance == 0 ? null : IMBALANCE;
    }

    static Fault disagreement(String how) {
        return new Fault(Fault.Kind.SIZES_DISAGREE, "sizes disagree: " + how);
    }
}
