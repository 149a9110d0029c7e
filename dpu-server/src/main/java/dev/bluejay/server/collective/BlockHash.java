package dev.bluejay.server.collective;

import dev.bluejay.protocol.HostMessage.Request;

/**
 * The hash of (source, destination, bytes) behind {@link Sizes#balance}. It is a product of three
 * factors, so that the sum over even blocks takes one step however large the group is.
 */
final class BlockHash {
    private final int members;
    private final long allSources;
    private final long allDestinations;

    BlockHash(int members) {
        long sources = 0;
        long destinations = 0;
        for (int member = 0; member < members; member++) {
            sources += source(member);
            destinations += destination(member);
        }
        this.members = members;
        allSources = sources;
        allDestinations = destinations;
    }

    /** The hashes of the blocks that a member sends, less those of the blocks that it receives. */
    long balance(int member, Request request) {
        if (request.isEven()) {
            return mix(request.send().blockBytes(0))
                    * (source(member) * allDestinations - allSources * destination(member));
        }
        long sent = 0;
        long received = 0;
        for (int other = 0; other < members; other++) {
            sent += destination(other) * mix(request.send().blockBytes(other));
            received += source(other) * mix(request.receive().blockBytes(other));
        }
        return source(member) * sent - destination(member) * received;
    }

    // The factors are odd and mix is a bijection, so one wrong count can never cancel out.
    private static long source(int member) {
        return mix(2L * member) | 1;
    }

    private static long destination(int member) {
        return mix(2L * member + 1) | 1;
    }

    /** The output function of SplitMix64. */
    static long mix(long value) {
        long z = value + 0x9e3779b97f4a7c15L;
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
