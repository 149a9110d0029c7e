package dev.bluejay.server.route.direct;

import dev.bluejay.server.route.Staging;
import java.util.concurrent.TimeUnit;

/**
 * How many bytes may be being read at a time. A fast link needs many to stay busy. On a slow one they would only stand in
 * its queues, ahead of the requests of other reads, and of the messages that start and end jobs. So the window follows
 * the time that reads take.
 */
final class ReadWindow {
    private static final long TARGET_NS = TimeUnit.MILLISECONDS.toNanos(2);

    /** One chunk on the wire, and one whose request is on its way. */
    private static final int LEAST_BYTES = 2 * Staging.DIRECT_SLOT_BYTES;

    /** What 400 Gbit/s move in 18 µs. */
    private static final int MOST_BYTES = 16 * Staging.DIRECT_SLOT_BYTES;

    private static final int MOST_SENDERS = 6;

    private int bytes = LEAST_BYTES;
    private int openBytes;

    /** Up to a point it has a chunk for each sender, since a read may be slow for its host and not for the link. */
    int bytesFor(int senders) {
        return Math.max(bytes, Math.min(senders, MOST_SENDERS) * Staging.DIRECT_SLOT_BYTES);
    }

    void onReadPosted(int readBytes) {
        openBytes += readBytes;
    }

    /** A quick read says nothing of a larger window unless this one was full. */
    void onReadEnded(int readBytes, long elapsedNs) {
        if (elapsedNs > TARGET_NS) {
            bytes = Math.max(LEAST_BYTES, bytes - readBytes);
        } else if (openBytes >= bytes) {
            bytes = Math.min(MOST_BYTES, bytes + readBytes / 4);
        }
        openBytes -= readBytes;
    }
}
