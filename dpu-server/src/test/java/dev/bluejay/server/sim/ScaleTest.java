package dev.bluejay.server.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.server.sim.Scenario.Dpu;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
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

    /** What the heap may grow by for each rank of the cluster: half as much again as was measured. */
    private static final long COORDINATOR_HEAP_BYTES_PER_RANK = 160;

    private static final long OTHER_HEAP_BYTES_PER_RANK = 56;

    /** The control messages that one server has sent and received, by what they are for, without heartbeats. */
    private record Messages(long start, long job, long end) {
        static Messages of(Node node) {
            Map<String, Long> counts = node.exchange().messagesByKind();
            long start = sum(counts, "Arrival", "Admission");
            long job = sum(counts, "Report", "Ticket");
            long heartbeats = sum(counts, "Ping", "Pong");
            long all = counts.values().stream().mapToLong(Long::longValue).sum();
            return new Messages(start, job, all - start - job - heartbeats);
        }

        Messages times(int factor) {
            return new Messages(start * factor, job * factor, end * factor);
        }

        private static long sum(Map<String, Long> counts, String kind, String other) {
            return counts.getOrDefault(kind, 0L) + counts.getOrDefault(other, 0L);
        }
    }

    /** Measures staging at the first standstill, when the job is done and every rank still has its group open. */
    private static class StagingGauge implements Cluster.Observer {
        final List<LazyPages> pages = new ArrayList<>();
        final List<Node> nodes = new ArrayList<>();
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
    private static final class HeapGauge extends StagingGauge {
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
    void costsGrowNoFasterThanTheCluster() {
        assertGrowth(4, 16);
    }

    @Test
    @Tag("long")
    void costsGrowNoFasterThanTheClusterUpTo256Servers() {
        assertGrowth(16, 64, 256);
    }

    /** Also prints the figures, for the table in the architecture page. */
    private static void assertGrowth(int... sizes) {
        HeapGauge smallest = null;
        for (int servers : sizes) {
            StagingGauge run = complete(servers);
            HeapGauge heap = weigh(servers);
            System.out.printf(
                    "%d servers: server 0 had %s; heap of server 0 %d KiB, of another %d KiB; staging %d KiB%n",
                    servers,
                    Messages.of(run.nodes.getFirst()),
                    heap.coordinatorBytes >> 10,
                    heap.otherBytes >> 10,
                    run.touchedByJobBytes >> 10);

            assertOnlyTheCoordinatorsMessagesGrow(run.nodes);
            assertStagingFollowsTheData(servers, run.touchedByJobBytes);
            if (smallest == null) {
                smallest = heap;
            } else {
                assertHeapGrowsWithTheRanks(smallest, heap);
            }
        }
    }

    private static void assertOnlyTheCoordinatorsMessagesGrow(List<Node> nodes) {
        // The end is a departure for each rank, and three messages to stop.
        Messages other = new Messages(2 * RANKS_PER_SERVER, 2, RANKS_PER_SERVER + 3);
        assertThat(nodes.stream().skip(1).map(Messages::of)).containsOnly(other);
        assertThat(Messages.of(nodes.getFirst())).isEqualTo(other.times(nodes.size() - 1));
    }

    /** Small blocks are regrouped on the way out and on the way in, so each lies in staging four times. */
    private static void assertStagingFollowsTheData(int servers, long touchedBytes) {
        long sentBytes = (long) RANKS_PER_SERVER * servers * RANKS_PER_SERVER * BLOCK_BYTES;
        long partlyUsedPagesBytes = 256 << 10;
        assertThat(touchedBytes).isBetween(sentBytes, 4 * sentBytes + partlyUsedPagesBytes);
    }

    private static void assertHeapGrowsWithTheRanks(HeapGauge small, HeapGauge large) {
        long addedRanks = (long) (large.nodes.size() - small.nodes.size()) * RANKS_PER_SERVER;
        assertThat(large.coordinatorBytes - small.coordinatorBytes)
                .as("the growth of server 0's heap")
                .isBetween(0L, addedRanks * COORDINATOR_HEAP_BYTES_PER_RANK);
        assertThat(large.otherBytes - small.otherBytes)
                .as("the growth of another server's heap")
                .isBetween(0L, addedRanks * OTHER_HEAP_BYTES_PER_RANK);
    }

    /**
     * The JVM may drop a cache of its own between two readings, which would count as a server's. That is as much as a
     * small cluster's whole figure, so those take the median of three.
     */
    private static HeapGauge weigh(int servers) {
        List<HeapGauge> gauges = new ArrayList<>();
        for (int run = 0; run < (servers <= 64 ? 3 : 1); run++) {
            gauges.add(new HeapGauge());
            Cluster.run(0, _ -> scenario(servers), gauges.getLast());
        }
        HeapGauge median = gauges.getFirst();
        median.coordinatorBytes = medianOf(
                gauges.stream().mapToLong(gauge -> gauge.coordinatorBytes).toArray());
        median.otherBytes =
                medianOf(gauges.stream().mapToLong(gauge -> gauge.otherBytes).toArray());
        return median;
    }

    private static long medianOf(long[] values) {
        Arrays.sort(values);
        return values[values.length / 2];
    }

    private static StagingGauge complete(int servers) {
        StagingGauge gauge = new StagingGauge();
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
}
