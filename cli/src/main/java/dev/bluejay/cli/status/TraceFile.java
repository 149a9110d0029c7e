package dev.bluejay.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.bluejay.server.observe.TelemetryException;
import dev.bluejay.server.observe.proto.Timeline;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;

/** A new file in the Chrome trace format. It can take several runs, one after another, and is valid after each. */
public final class TraceFile {
    private static final String HEAD = "{\"traceEvents\":[\n";
    private static final String TAIL = "\n]}\n";

    private final Path path;
    private boolean begun;
    private long originNs;

    public TraceFile(Path path) {
        this.path = path;
    }

    /** Leaves everything as it was. */
    void check() {
        Path folder = path.toAbsolutePath().resolveSibling("");
        if (path.toString().equals("-")) {
            throw failure("standard output is the program's; name a file");
        }
        if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            throw failure("it exists; remove it, or choose another name");
        }
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw failure("its folder does not exist, or takes no files");
        }
    }

    void append(List<Timeline> timelines) {
        if (timelines.isEmpty()) {
            throw failure("the servers handed none over, which they do only if all stop in good order");
        }
        try (FileChannel file = begun ? FileChannel.open(path, WRITE) : FileChannel.open(path, WRITE, CREATE_NEW);
                Writer out = Channels.newWriter(file, UTF_8)) {
            if (begun) {
                file.position(file.size() - TAIL.length());
            } else {
                originNs = earliestNs(timelines);
            }
            out.write(begun ? ",\n" : HEAD);
            TraceEvents.write(timelines, originNs, out);
            out.write(TAIL);
            begun = true;
        } catch (IOException e) {
            throw failure(e.toString());
        }
    }

    /** Times count from here, since a viewer's doubles would lose the nanoseconds of a date. */
    private static long earliestNs(List<Timeline> timelines) {
        return timelines.stream()
                .flatMapToLong(timeline -> timeline.getIntervalsList().stream()
                        .mapToLong(each -> each.getStartNs() + timeline.getOffsetNs()))
                .min()
                .orElse(0);
    }

    private TelemetryException failure(String cause) {
        return new TelemetryException("cannot write the trace to " + path + ": " + cause);
    }
}
