package dev.bluejay.server.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.server.sim.Scenario.Dpu;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One alltoall among 32 ranks on each of many servers, with the default staging, and what it costs a server. */
class ScaleTest {
    private static final int RANKS_PER_SERVER = 32;
    private static final int STAGING_BYTES = 256 << 20;
    private static final int LANES = 2;

    /** Every byte of every host's buffers is stored, and there are 2 × 8192² blocks at the largest size. */
    private static final int BLOCK_BYTES = 4;

    /** The control messages that one server has sent and received, by what they are for. */
    private record Messages(long start, long job, long end, long heartbeats) {
        static Messages of(Node node) {
            Map<String, Long> counts = node.exchange().messagesByKind();
            long start = sum(counts, "Arrival", "Admission");
            long job = sum(counts, "Report", "Ticket");
            long heartbeats = sum(counts, "Ping", "Pong");
            long all = counts.values().stream().mapToLong(Long::longValue).sum();
            return new Messages(start, job, all - start - job - heartbeats, heartbeats);
        }

        private static long sum(Map<String, Long> counts, String kind, String other) {
            return counts.getOrDefault(kind, 0L) + counts.getOrDefault(other, 0L);
        }
    }

    /** Measures staging at the first standstill, when the job is done and every rank still has its group open. */
    private static class Gauge implements Cluster.Observer {
        final List<LazyPages> pages = new ArrayList<>();
        final List<Node> nodes = new ArrayList<>();
        long touchedAtStartBytes;
        long touchedByJobBytes;

        @Override
        public MemorySegment allocateStaging(Dpu dpu, Arena arena) {
            pages.add(new LazyPages(dpu.stagingBytes(), arena));
            return pages.getLast().memory();
        }

        /** An engine touches the start of each area beforehand, which would be gigabytes for all of them. */
        @Override
        public void onStarted(Node node) {
            nodes.add(node);
            touchedAtStartBytes = pages.getLast().touchedBytes();
            pages.getLast().discard();
        }

        @Override
        public void onStandstill(List<Node> unused) {
            if (touchedByJobBytes == 0) {
                touchedByJobBytes =
                        pages.stream().mapToLong(LazyPages::touchedBytes).max().orElseThrow();
            }
        }
    }

    /** Weighs the engines at that same standstill, by killing them and seeing how much of the heap comes free. */
    private static final class Scales extends Gauge {
        long coordinatorBytes;
        long otherBytes;

        @Override
        public void onStandstill(List<Node> unused) {
            if (!nodes.getFirst().hasExited()) {
                // The first histogram loads classes, which would count against the first victim.
                liveHeapBytes();
                coordinatorBytes = weigh(nodes.subList(0, 1));
                otherBytes = weigh(nodes.subList(1, nodes.size())) / (nodes.size() - 1);
            }
        }

        private static long weigh(List<Node> victims) {
            long beforeBytes = liveHeapBytes();
            victims.forEach(Node::kill);
            return beforeBytes - liveHeapBytes();
        }

        /** A collection leaves some dead space in use, which a histogram shows as fillers. */
        private static long liveHeapBytes() {
            try {
                String histogram = (String) ManagementFactory.getPlatformMBeanServer()
                        .invoke(
                                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                                "gcClassHistogram",
                                new Object[] {new String[0]},
                                new String[] {String[].class.getName()});
                return histogram
                        .lines()
                        .map(line -> line.strip().split(" +", -1))
                        .filter(row -> row[0].endsWith(":") && !row[3].contains("jdk.internal.vm.Filler"))
                        .mapToLong(row -> Long.parseLong(row[2]))
                        .sum();
            } catch (JMException e) {
                throw new IllegalStateException("this JVM gives no class histogram", e);
            }
        }
    }

    @Test
    void costsAServerNoMoreMessagesInALargerCluster() throws InterruptedException {
        for (int servers : List.of(4, 16)) {
            Gauge gauge = complete(servers);
            Messages last = Messages.of(gauge.nodes.getLast());
            assertThat(last.start()).isEqualTo(2 * RANKS_PER_SERVER);
            assertThat(last.job()).isEqualTo(2);
            assertThat(last.end()).as("a loss for each rank, and three to stop").isEqualTo(RANKS_PER_SERVER + 3);
            assertThat(Messages.of(gauge.nodes.getFirst()).job()).isEqualTo(2L * (servers - 1));
        }
    }

    @Test
    @Tag("long")
    void completesOn256ServersOf32Ranks() throws InterruptedException {
        System.out.println(
                "| Servers | Which | Messages: start | job | end | Heap, KiB | Staging touched, KiB: at start | by the job |");
        System.out.println("|---|---|---|---|---|---|---|---|");
        for (int servers : List.of(16, 64, 256)) {
            Gauge gauge = complete(servers);
            Scales scales = new Scales();
            Cluster.run(0, _ -> scenario(servers), scales);
            printRow(gauge, "server 0", gauge.nodes.getFirst(), scales.coordinatorBytes);
            printRow(gauge, "another", gauge.nodes.getLast(), scales.otherBytes);
        }
    }

    private static Gauge complete(int servers) throws InterruptedException {
        Gauge gauge = new Gauge();
        Trace trace = Cluster.run(0, _ -> scenario(servers), gauge);
        assertThat(trace.count(Event.SUCCEEDED)).isEqualTo((long) servers * RANKS_PER_SERVER);
        return gauge;
    }

    private static Scenario scenario(int servers) {
        List<Integer> serverByRank = IntStream.range(0, servers * RANKS_PER_SERVER)
                .mapToObj(rank -> rank / RANKS_PER_SERVER)
                .toList();
        return Scenarios.evenCalls(serverByRank, Dpu.plain(STAGING_BYTES, LANES), 1, BLOCK_BYTES)
                .thenComputing();
    }

    private static void printRow(Gauge gauge, String which, Node node, long heapBytes) {
        Messages messages = Messages.of(node);
        System.out.printf(
                "| %d | %s | %d | %d | %d | %d | %d | %d |%n",
                gauge.nodes.size(),
                which,
                messages.start(),
                messages.job(),
                messages.end(),
                heapBytes >> 10,
                gauge.touchedAtStartBytes >> 10,
                gauge.touchedByJobBytes >> 10);
    }
}
