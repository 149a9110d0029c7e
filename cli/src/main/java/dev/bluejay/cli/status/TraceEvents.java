package dev.bluejay.cli.status;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.observe.Phase;
import dev.bluejay.server.observe.Slice;
import dev.bluejay.server.observe.Timeline;
import dev.bluejay.server.route.Staging;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One timeline as trace events. The server is a process. Slices on a track must nest, so each slot has a track, and
 * jobs have as many as were open at once.
 */
final class TraceEvents {
    /** Events count in microseconds. */
    private static final int NS_DIGITS = 3;

    /** A viewer takes a track for a thread, whose number no other process may use. */
    private static final int TRACKS_PER_SERVER = 1 << 16;

    private final JsonGenerator json;
    private final Timeline timeline;
    private final long shiftNs;

    private TraceEvents(JsonGenerator json, Timeline timeline, long originNs) {
        this.json = json;
        this.timeline = timeline;
        shiftNs = timeline.offsetNs() - originNs;
    }

    /** Writes the events with commas between them, and leaves the writer open. */
    static void write(List<Timeline> timelines, long originNs, Writer out) throws IOException {
        try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
            json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).setRootValueSeparator(new SerializedString(",\n"));
            for (Timeline timeline : timelines) {
                new TraceEvents(json, timeline, originNs).write();
            }
        }
    }

    private void write() throws IOException {
        // Of two that start together, the outer must come first.
        List<Slice> slices = timeline.slices().stream()
                .sorted(Comparator.comparingLong(Slice::startNs).thenComparing(Slice::phase))
                .toList();
        writeName("process_name", 0, "server " + timeline.server() + " on " + timeline.machine());
        for (int slot = 0; slot < Staging.SLOTS; slot++) {
            writeName("thread_name", slot, "slot " + slot);
        }
        Map<JobId, Integer> tracks = dealOutJobs(slices);
        for (Slice slice : slices) {
            Integer track = slice.slot() == Slice.NO_SLOT ? tracks.get(slice.job()) : Integer.valueOf(slice.slot());
            if (track != null) {
                write(slice, track);
            }
        }
        if (!slices.isEmpty()) {
            writeBeginning(slices.getFirst().startNs());
        }
    }

    private Map<JobId, Integer> dealOutJobs(List<Slice> slices) throws IOException {
        Map<JobId, Integer> tracks = new HashMap<>();
        List<Long> busyUntilNs = new ArrayList<>();
        for (Slice job :
                slices.stream().filter(slice -> slice.phase() == Phase.JOB).toList()) {
            int row = 0;
            while (row < busyUntilNs.size() && busyUntilNs.get(row) > job.startNs()) {
                row++;
            }
            if (row == busyUntilNs.size()) {
                busyUntilNs.add(job.endNs());
                writeName("thread_name", Staging.SLOTS + row, "jobs " + row);
            }
            busyUntilNs.set(row, job.endNs());
            tracks.put(job.job(), Staging.SLOTS + row);
        }
        return tracks;
    }

    private void write(Slice slice, int track) throws IOException {
        begin("X", slice.phase().label(), track);
        writeTime("ts", slice.startNs() + shiftNs);
        writeTime("dur", slice.endNs() - slice.startNs());
        json.writeObjectFieldStart("args");
        json.writeStringField("group", Long.toString(slice.job().group()));
        json.writeNumberField("call", slice.job().sequence() + 1);
        if (slice.slot() == Slice.NO_SLOT) {
            json.writeNumberField("block_bytes", slice.bytes());
        } else {
            json.writeNumberField("chunk", slice.chunk());
        }
        if (slice.phase() == Phase.READ || slice.phase() == Phase.WRITE) {
            json.writeNumberField("bytes", slice.bytes());
        }
        end();
    }

    /** A mark that says how far the timeline can be trusted. */
    private void writeBeginning(long startNs) throws IOException {
        begin("i", "timeline begins", 0);
        json.writeStringField("s", "p");
        writeTime("ts", startNs + shiftNs);
        json.writeObjectFieldStart("args");
        writeTime("clock_error_us", timeline.errorNs());
        json.writeNumberField("omitted_slices", timeline.omitted());
        end();
    }

    private void writeName(String kind, int track, String name) throws IOException {
        begin("M", kind, track);
        json.writeObjectFieldStart("args");
        json.writeStringField("name", name);
        end();
    }

    private void begin(String type, String name, int track) throws IOException {
        // Viewers take process 0 for the kernel.
        long process = timeline.server() + 1L;
        json.writeStartObject();
        json.writeStringField("ph", type);
        json.writeStringField("name", name);
        json.writeNumberField("pid", process);
        json.writeNumberField("tid", process * TRACKS_PER_SERVER + track);
    }

    private void writeTime(String name, long timeNs) throws IOException {
        json.writeNumberField(name, BigDecimal.valueOf(timeNs, NS_DIGITS));
    }

    private void end() throws IOException {
        json.writeEndObject();
        json.writeEndObject();
    }
}
