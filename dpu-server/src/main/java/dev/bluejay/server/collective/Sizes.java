package dev.bluejay.server.collective;

/**
 * A summary of some requests' block sizes, from which the coordinator plans a job and sees whether its ranks agree.
 *
 * @param even whether no request has a table of counts
 * @param balance a hash of (source, destination, bytes) summed over the blocks sent, less that over the blocks
 *     received; over all requests it is zero if the counts agree
 */
public record Sizes(
        boolean even, long smallestBytes, int smallestRank, long largestBytes, int largestRank, long balance) {
    /** The summary of no request. */
    public static final Sizes NONE = new Sizes(true, Long.MAX_VALUE, 0, 0, 0, 0);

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
                balance + other.balance);
    }
}
