package dev.bluejay.cli.status;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.observe.proto.RunStatus;
import dev.bluejay.server.observe.proto.Timeline;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;

/**
 * Brings the status and the trace from server 0 to its launcher, over that server's standard input and output, which
 * reach any machine that mpirun does. A query is a line with a number. An answer or a timeline is an event.
 */
public final class StatusRelay {
    /** The way to server 0. */
    public interface Input {
        void tell(String line) throws IOException;
    }

    /** What is known of servers that cannot be asked. */
    public static final RunStatus SILENCE = RunStatus.getDefaultInstance();

    /** Longer than server 0 waits for the others. */
    private static final Duration TIMEOUT = Duration.ofSeconds(4);

    private final AtomicInteger queries = new AtomicInteger();
    private final Map<Integer, CompletableFuture<RunStatus>> open = new ConcurrentHashMap<>();
    private final List<String> packedTimelines = new CopyOnWriteArrayList<>();

    /** The server's end: answers queries until the input ends. */
    public static void answer(InputStream in, Supplier<RunStatus> statuses, Consumer<ServerEvent> out)
            throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(in, US_ASCII));
        for (String query = lines.readLine(); query != null; query = lines.readLine()) {
            out.accept(new ServerEvent(ServerEvent.Kind.STATUS, Integer.parseInt(query), pack(statuses.get())));
        }
    }

    /** The server's end: hands over a part of the trace. */
    public static ServerEvent toEvent(Timeline timeline) {
        return new ServerEvent(ServerEvent.Kind.TIMELINE, timeline.getServer(), pack(timeline));
    }

    public RunStatus status(Input input) {
        int query = queries.incrementAndGet();
        CompletableFuture<RunStatus> answer = new CompletableFuture<>();
        open.put(query, answer);
        try {
            input.tell(Integer.toString(query));
            return answer.completeOnTimeout(SILENCE, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (IOException _) {
            return SILENCE;
        } finally {
            open.remove(query);
        }
    }

    public void onStatus(ServerEvent event) {
        CompletableFuture<RunStatus> answer = open.get(event.subject());
        if (answer != null) {
            unpack(event.detail(), RunStatus.parser()).ifPresent(answer::complete);
        }
    }

    /** Unpacking can wait. The launcher does not wait long for the end of the output. */
    public void onTimeline(ServerEvent event) {
        packedTimelines.add(event.detail());
    }

    public List<Timeline> trace() {
        return packedTimelines.stream()
                .flatMap(packed -> unpack(packed, Timeline.parser()).stream())
                .toList();
    }

    /** Deflating adds a checksum, which tells if mpirun has put other output in the middle. */
    private static String pack(MessageLite message) {
        try (InputStream packed = new DeflaterInputStream(message.toByteString().newInput())) {
            return Base64.getEncoder().encodeToString(packed.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> Optional<T> unpack(String text, Parser<T> parser) {
        try (InputStream in = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(text)))) {
            return Optional.of(parser.parseFrom(in));
        } catch (IOException | IllegalArgumentException _) {
            System.err.println("bluejay: a part of the status or trace was lost among the servers' other output");
            return Optional.empty();
        }
    }
}
