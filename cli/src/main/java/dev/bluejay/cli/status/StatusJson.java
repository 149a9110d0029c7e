package dev.bluejay.cli.status;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.bluejay.server.observe.Survey;
import dev.bluejay.server.observe.status.Snapshot;
import dev.bluejay.server.observe.status.Snapshot.Counts;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.stream.IntStream;

/** The status as one JSON object on one line. */
final class StatusJson {
    private StatusJson() {}

    static String render(Status status) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeNumberField("pid", status.run().pid());
            json.writeStringField("command", status.run().command());
            json.writeBooleanField("complete", status.isComplete());
            write(json, "silent_servers", status.silentServers().stream().mapToInt(Integer::intValue));
            json.writeArrayFieldStart("servers");
            for (Survey.Answer answer : status.answers()) {
                write(json, status, answer);
            }
            json.writeEndArray();
            json.writeArrayFieldStart("waits");
            for (Holdup holdup : Holdup.findIn(status.now())) {
                write(json, holdup);
            }
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    private static void write(JsonGenerator json, Status status, Survey.Answer answer) throws IOException {
        Snapshot state = answer.snapshot();
        json.writeStartObject();
        json.writeNumberField("server", state.server());
        json.writeStringField("machine", answer.machine());
        write(
                json,
                "sessions",
                state.sessions().stream().mapToInt(Integer::intValue).sorted());
        json.writeObjectFieldStart("jobs");
        json.writeNumberField("gathering", state.counts().gathering());
        json.writeNumberField("ready", state.counts().ready());
        json.writeNumberField("running", state.counts().running());
        json.writeNumberField("done", state.counts().done());
        json.writeNumberField("failed", state.counts().failed());
        json.writeEndObject();
        json.writeNumberField("staging_bytes", state.stagingBytes());
        json.writeNumberField("staging_used_bytes", state.busyBytes());
        json.writeNumberField("read_bytes", state.counts().readBytes());
        json.writeNumberField("written_bytes", state.counts().writtenBytes());
        json.writeNumberField("jobs_per_s", status.perSecond(state, Counts::done));
        json.writeNumberField("read_bytes_per_s", Math.round(status.perSecond(state, Counts::readBytes)));
        json.writeNumberField("written_bytes_per_s", Math.round(status.perSecond(state, Counts::writtenBytes)));
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, Holdup holdup) throws IOException {
        json.writeStartObject();
        json.writeStringField("group", Long.toString(holdup.job.group()));
        json.writeNumberField("call", holdup.job.sequence() + 1);
        json.writeNumberField("seconds", holdup.seconds);
        write(json, "ranks_to_post", holdup.ranksToPost.stream());
        write(json, "ranks_to_transfer", holdup.ranksToTransfer.stream());
        write(json, "servers", holdup.servers.stream());
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, String name, IntStream numbers) throws IOException {
        int[] array = numbers.toArray();
        json.writeFieldName(name);
        json.writeArray(array, 0, array.length);
    }
}
