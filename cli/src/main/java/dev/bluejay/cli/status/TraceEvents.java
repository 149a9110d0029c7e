package dev.bluejay.cli.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.proto.Interval;
import dev.bluejay.server.observe.proto.Phase;
import dev.bluejay.server.observe.proto.Timeline;
import dev.bluejay.server.route.Staging;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One timeline as trace events. The server is a process. Intervals on a track must nest, so each slot has a track, and
 * jobs have as many as were open at once.
 */
final class TraceEvents {
    /** Events count in microseconds. */
    private static final int NS_DIGITS = 3;

    /** A viewer takes a track for a thread, whose number no other process may use. */
    private static final int TRACKS_PER_SERVER = 1 << 16;

    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .build();

    /** The names are the Chrome trace format's: the type, the scope of a mark, the time and the duration. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Event(
            String ph,
            String name,
            long pid,
            long tid,
            @Nullable String s,
            @Nullable BigDecimal ts,
            @Nullable BigDecimal dur,
            Map<String, ?> args) {}

    private final SequenceWriter out;
    private final Timeline timeline;
    private final long shiftNs;

    /** Viewers take process 0 for the kernel. */
    private final long process;

    private TraceEvents(SequenceWriter out, Timeline timeline, long originNs) {
        this.out = out;
        this.timeline = timeline;
        shiftNs = timeline.getOffsetNs() - originNs;
        process = timeline.getServer() + 1L;
    }

    /** Writes the events with commas between them, and leaves the writer open. */
    static void write(List<Timeline> timelines, long originNs, Writer writer) throws IOException {
        try (SequenceWriter out = JSON.writer().withRootValueSeparator(",\n").writeValues(writer)) {
            for (Timeline timeline : timelines) {
                new TraceEvents(out, timeline, originNs).write();
            }
        }
    }

    private void write() throws IOException {
        // Of two that start together, the outer must come first.
        List<Interval> intervals = timeline.getIntervalsList().stream()
                .sorted(Comparator.comparingLong(Interval::getStartNs).thenComparing(Interval::getPhase))
                .toList();
        writeName("process_name", 0, "server " + timeline.getServer() + " on " + timeline.getMachine());
        for (int slot : intervals.stream()
                .filter(Interval::hasSlot)
                .mapToInt(Interval::getSlot)
                .distinct()
                .sorted()
                .toArray()) {
            writeName("thread_name", slot, "slot " + slot);
        }
        Map<JobId, Integer> tracks = dealOutJobs(intervals);
        for (Interval interval : intervals) {
            Integer track = interval.hasSlot() ? Integer.valueOf(interval.getSlot()) : tracks.get(jobOf(interval));
            if (track != null) {
                write(interval, track);
            }
        }
        if (!intervals.isEmpty()) {
            writeBeginning(intervals.getFirst().getStartNs());
        }
    }

    private Map<JobId, Integer> dealOutJobs(List<Interval> intervals) throws IOException {
        Map<JobId, Integer> tracks = new HashMap<>();
        List<Long> busyUntilNs = new ArrayList<>();
        for (Interval job :
                intervals.stream().filter(each -> each.getPhase() == Phase.JOB).toList()) {
            int row = 0;
            while (row < busyUntilNs.size() && busyUntilNs.get(row) > job.getStartNs()) {
                row++;
            }
            if (row == busyUntilNs.size()) {
                busyUntilNs.add(job.getEndNs());
                writeName("thread_name", Staging.MOST_SLOTS + row, "jobs " + row);
            }
            busyUntilNs.set(row, job.getEndNs());
            tracks.put(jobOf(job), Staging.MOST_SLOTS + row);
        }
        return tracks;
    }

    private void write(Interval interval, int track) throws IOException {
        Map<String, Object> args = new LinkedHashMap<>();
        args.put("group", Long.toString(interval.getGroup()));
        args.put("call", interval.getSequence() + 1);
        if (interval.hasSlot()) {
            args.put("chunk", interval.getChunk());
        } else {
            args.put("block_bytes", interval.getBytes());
            args.put("route", JobRecord.route(interval.getDirect()));
            args.put("collective", interval.getCollective());
        }
        if (interval.getPhase() == Phase.READ || interval.getPhase() == Phase.WRITE) {
            args.put("bytes", interval.getBytes());
        }
        BigDecimal start = micros(interval.getStartNs() + shiftNs);
        BigDecimal length = micros(interval.getEndNs() - interval.getStartNs());
        out.write(new Event(
                "X", JobRecord.label(interval.getPhase()), process, thread(track), null, start, length, args));
    }

    /** A mark that says how far the timeline can be trusted. */
    private void writeBeginning(long startNs) throws IOException {
        Map<String, ?> args = new TreeMap<>(
                Map.of("clock_error_us", micros(timeline.getErrorNs()), "omitted_slices", timeline.getOmitted()));
        out.write(new Event("i", "timeline begins", process, thread(0), "p", micros(startNs + shiftNs), null, args));
    }

    private void writeName(String kind, int track, String name) throws IOException {
        out.write(new Event("M", kind, process, thread(track), null, null, null, Map.of("name", name)));
    }

    private long thread(int track) {
        return process * TRACKS_PER_SERVER + track;
    }

    private static BigDecimal micros(long timeNs) {
        return BigDecimal.valueOf(timeNs, NS_DIGITS);
    }

    private static JobId jobOf(Interval interval) {
        return new JobId(interval.getGroup(), interval.getSequence());
    }
}
