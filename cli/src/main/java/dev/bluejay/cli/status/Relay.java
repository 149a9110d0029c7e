package dev.bluejay.cli.status;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.bluejay.server.observe.Survey;
import dev.bluejay.server.observe.Telemetry;
import dev.bluejay.server.observe.Timeline;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * What a launcher and server 0 say over that server's standard input and output, which reach any machine that mpirun
 * does. A question is a line with a number. An answer or a timeline is a line with a mark, a subject and packed bytes.
 */
public final class Relay {
    /** The way to server 0. */
    public interface Input {
        void tell(String line) throws IOException;
    }

    /** What is known of servers that cannot be asked. */
    static final Survey SILENCE = new Survey(0, List.of());

    private static final String MARK = "bluejay-view ";
    private static final String TRACE = "trace";

    /** Longer than server 0 waits for the others. */
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    private final AtomicLong questions = new AtomicLong();
    private final Map<String, CompletableFuture<Survey>> open = new ConcurrentHashMap<>();
    private final List<String> packedTimelines = new CopyOnWriteArrayList<>();
    private boolean warnedOfSpans;

    /** The server's end: answers questions until the input ends. */
    public static void answer(InputStream in, PrintStream out, Supplier<Survey> surveys) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(in, US_ASCII));
        for (String question = lines.readLine(); question != null; question = lines.readLine()) {
            out.println(frame(question, surveys.get().encode()));
        }
    }

    /** The server's end: hands over the trace. */
    public static void report(List<Timeline> trace, PrintStream out) {
        trace.forEach(timeline -> out.println(frame(TRACE, timeline.encode())));
    }

    public Survey survey(Input input) {
        String question = Long.toString(questions.incrementAndGet());
        CompletableFuture<Survey> answer = new CompletableFuture<>();
        open.put(question, answer);
        try {
            input.tell(question);
            return answer.completeOnTimeout(SILENCE, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (IOException _) {
            return SILENCE;
        } finally {
            open.remove(question);
        }
    }

    public List<Timeline> trace() {
        return packedTimelines.stream()
                .flatMap(packed -> unpack(packed).stream())
                .map(ByteBuffer::wrap)
                .map(Timeline::decode)
                .toList();
    }

    /** Takes a line of the servers' output, and returns whether the user should be spared it. */
    public boolean onLine(String line) {
        if (line.contains(Telemetry.SPANS_WARNING)) {
            // All servers have the same collector.
            boolean repeated = warnedOfSpans;
            warnedOfSpans = true;
            return repeated;
        }
        if (!line.startsWith(MARK)) {
            return false;
        }
        String[] words = line.split(" ", -1);
        String packed = words[words.length - 1];
        CompletableFuture<Survey> answer = open.get(words[1]);
        if (answer != null) {
            unpack(packed).map(Survey::decode).ifPresent(answer::complete);
        } else if (words[1].equals(TRACE)) {
            // Unpacking can wait. The launcher does not wait long for the end of the output.
            packedTimelines.add(packed);
        }
        return true;
    }

    /** Deflating adds a checksum, which tells if mpirun has put other output in the middle. */
    private static String frame(String subject, byte[] bytes) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(packed)) {
            out.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return MARK + subject + " " + Base64.getEncoder().encodeToString(packed.toByteArray());
    }

    private static Optional<byte[]> unpack(String text) {
        try (InputStream in = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(text)))) {
            return Optional.of(in.readAllBytes());
        } catch (IOException | IllegalArgumentException _) {
            System.err.println("bluejay: a part of the status or trace was lost among the servers' other output");
            return Optional.empty();
        }
    }
}
