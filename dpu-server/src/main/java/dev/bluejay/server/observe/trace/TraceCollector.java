package dev.bluejay.server.observe.trace;

import dev.bluejay.server.observe.TelemetryChannel;
import dev.bluejay.server.observe.proto.TelemetryMessage;
import dev.bluejay.server.observe.proto.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings all timelines to server 0 once the servers have stopped, and puts them on its clock.
 *
 * <p>A server reads its clock some time within a round trip. Taking that for the middle is wrong by at most half of the
 * trip, so the shortest of several is used.
 *
 * @param progress takes in the control messages that have arrived
 */
public record TraceCollector(TelemetryChannel channel, LongSupplier clock, Duration timeout, Runnable progress) {
    private static final Logger LOG = LoggerFactory.getLogger(TraceCollector.class);

    private static final int ROUND_TRIPS = 32;

    /** Returns the timelines on server 0, and none elsewhere. */
    public List<Timeline> collect(Timeline own, long epochOffsetNs) {
        List<Timeline> timelines = new ArrayList<>();
        try {
            if (channel.server() == 0) {
                timelines.add(own.toBuilder().setOffsetNs(epochOffsetNs).build());
                for (int server = 1; server < channel.servers(); server++) {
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
            channel.send(server, TelemetryMessage.newBuilder().setAskClock(true));
            long theirNs = await(TelemetryMessage::hasClockNs).getClockNs();
            long tripNs = clock.getAsLong() - sentNs;
            if (tripNs < shortestNs) {
                shortestNs = tripNs;
                offsetNs = sentNs + tripNs / 2 - theirNs;
            }
        }
        channel.send(server, TelemetryMessage.newBuilder().setAskTimeline(true));
        return await(TelemetryMessage::hasTimeline).getTimeline().toBuilder()
                .setOffsetNs(offsetNs + epochOffsetNs)
                .setErrorNs(Math.ceilDiv(shortestNs, 2))
                .build();
    }

    private void handOver(Timeline own) throws TimeoutException {
        while (await(message -> message.hasAskClock() || message.hasAskTimeline())
                .hasAskClock()) {
            channel.send(0, TelemetryMessage.newBuilder().setClockNs(clock.getAsLong()));
        }
        channel.send(0, TelemetryMessage.newBuilder().setTimeline(own));
    }

    /** Drops what is left over from the status. */
    private TelemetryMessage await(Predicate<TelemetryMessage> wanted) throws TimeoutException {
        long sinceNs = clock.getAsLong();
        while (clock.getAsLong() - sinceNs < timeout.toNanos()) {
            progress.run();
            TelemetryMessage message = channel.tryReceive();
            if (message != null && wanted.test(message)) {
                return message;
            }
            Thread.yield();
        }
        throw new TimeoutException();
    }
}
