package dev.bluejay.server.observe;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings all timelines to server 0 once the servers have stopped, and puts them on its clock.
 *
 * <p>A server reads its clock some time within a round trip. Taking that for the middle is wrong by at most half of the
 * trip, so the shortest of several is used.
 *
 * @param progress delivers the control messages that have arrived
 */
record Gathering(Courier courier, LongSupplier clock, Duration timeout, Runnable progress) {
    private static final Logger LOG = LoggerFactory.getLogger(Gathering.class);

    private static final int ROUND_TRIPS = 32;

    /** Returns the timelines on server 0, and none elsewhere. */
    List<Timeline> gather(Timeline own, long epochOffsetNs) {
        List<Timeline> timelines = new ArrayList<>();
        try {
            if (courier.server() == 0) {
                timelines.add(own.alignedBy(epochOffsetNs, 0));
                for (int server = 1; server < courier.servers(); server++) {
                    timelines.add(fetch(server, epochOffsetNs));
                }
            } else {
                handOver(own);
            }
        } catch (TimeoutException _) {
            LOG.warn(
                    "the trace is incomplete: a server did not take part in {} s; give --trace to all",
                    timeout.toSeconds());
        }
        return timelines;
    }

    private Timeline fetch(int server, long epochOffsetNs) throws TimeoutException {
        long shortestNs = Long.MAX_VALUE;
        long offsetNs = 0;
        for (int trip = 0; trip < ROUND_TRIPS; trip++) {
            long sentNs = clock.getAsLong();
            long theirNs = ask(server).getLong();
            long tripNs = clock.getAsLong() - sentNs;
            if (tripNs < shortestNs) {
                shortestNs = tripNs;
                offsetNs = sentNs + tripNs / 2 - theirNs;
            }
        }
        return Timeline.decode(ask(server)).alignedBy(offsetNs + epochOffsetNs, Math.ceilDiv(shortestNs, 2));
    }

    private ByteBuffer ask(int server) throws TimeoutException {
        courier.send(server, Courier.TRACE, new byte[0]);
        return receive();
    }

    private void handOver(Timeline own) throws TimeoutException {
        byte[] letter = own.encode();
        for (int trip = 0; trip < ROUND_TRIPS; trip++) {
            receive();
            courier.send(
                    0, Courier.TRACE, new Packer().putLong(clock.getAsLong()).toBytes());
        }
        receive();
        courier.send(0, Courier.TRACE, letter);
    }

    private ByteBuffer receive() throws TimeoutException {
        long sinceNs = clock.getAsLong();
        while (clock.getAsLong() - sinceNs < timeout.toNanos()) {
            progress.run();
            Courier.Letter letter = courier.tryReceive(Courier.TRACE);
            if (letter != null) {
                return letter.bytes();
            }
            Thread.yield();
        }
        throw new TimeoutException();
    }
}
