package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Communicators that come and go leave nothing behind. The hosts measure themselves, and this measures the servers. */
@Tag("long")
@Isolated("each of its many small calls would wait for a core")
class CyclesTest {
    /** Less than the smallest object in every second cycle. */
    private static final long LIVE_HEAP_GROWTH_BYTES = 64 << 10;

    /** The JVM's compilers are still at work, and take memory in steps of megabytes. */
    private static final long RESIDENT_GROWTH_BYTES = 8 << 20;

    private record Footprint(long liveHeapBytes, long residentBytes) {}

    @Test
    void tenThousandCyclesOfDuplicateAlltoallAndFreeLeaveMemoryFlat() {
        try (Running run = SYSTEM.launch(3, 2, "always")
                .program(SYSTEM.program("cases"), "cycles")
                .start()) {
            List<Footprint> before = measureServers(run, "paused before");
            List<Footprint> after = measureServers(run, "paused after");
            Result result = run.finish("");

            System.out.println(result.out() + "servers before: " + before + "\nservers after: " + after);
            new Cases(List.of("ten_thousand_cycles_leave_host_memory_flat"), result).assertAllPassed();
            result.assertAllOffloaded();
            for (int i = 0; i < before.size(); i++) {
                assertFlat(before.get(i), after.get(i));
            }
        }
    }

    private static void assertFlat(Footprint before, Footprint after) {
        assertThat(after.liveHeapBytes() - before.liveHeapBytes()).isLessThan(LIVE_HEAP_GROWTH_BYTES);
        assertThat(after.residentBytes() - before.residentBytes()).isLessThan(RESIDENT_GROWTH_BYTES);
    }

    private static List<Footprint> measureServers(Running run, String pause) {
        run.awaitOutput(pause);
        List<Footprint> servers = run.descendantsWith("serve").stream()
                .sorted()
                .map(server -> new Footprint(liveHeapBytes(server), residentBytes(server)))
                .toList();
        assertThat(servers).hasSize(2);
        run.tell("go on");
        return servers;
    }

    private static long liveHeapBytes(ProcessHandle server) {
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        ProcessBuilder command = new ProcessBuilder(jcmd.toString(), "" + server.pid(), "GC.class_histogram");
        Result histogram = Running.run(command, Duration.ofMinutes(1)).assertSucceeded();
        return numberIn(histogram.out(), "Total +\\d+ +(\\d+)");
    }

    private static long residentBytes(ProcessHandle server) {
        try {
            return numberIn(Files.readString(Path.of("/proc/" + server.pid(), "status")), "VmRSS:\\s+(\\d+) kB") << 10;
        } catch (IOException e) {
            throw new AssertionError("the server has gone", e);
        }
    }

    private static long numberIn(String text, String pattern) {
        Matcher number = Pattern.compile(pattern).matcher(text);
        assertThat(number.find()).as("%s in %s", pattern, text).isTrue();
        return Long.parseLong(number.group(1));
    }
}
