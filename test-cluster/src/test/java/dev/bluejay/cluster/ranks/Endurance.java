package dev.bluejay.cluster.ranks;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import mpi.MPIException;

/** Measures the servers of its own run from outside. */
public final class Endurance extends Ranks {
    public static void main(String[] args) throws Exception {
        new Endurance().runCases(args);
    }

    /** The calls before the first reading let the JIT compiler, whose memory counts too, do its work. */
    void residentSizeStaysFlat() throws Exception {
        mixedCalls(20_000);
        long beforeKiB = serversKiB("VmRSS");
        mixedCalls(10_000);
        long afterKiB = serversKiB("VmRSS");
        System.out.println("servers resident: " + beforeKiB + " KiB, then " + afterKiB + " KiB");
        Check.that(afterKiB - beforeKiB < 16 << 10, "the servers' resident size is flat");
    }

    /** The kernel counts what is registered with a real verbs device. */
    void pinnedMemoryStaysTheSame() throws Exception {
        long beforeKiB = serversKiB("VmPin");
        mixedCalls(200);
        Check.that(beforeKiB > 0 && serversKiB("VmPin") == beforeKiB, "the servers pin nothing after their start");
    }

    void idleServersSleep() throws Exception {
        Alltoall.exchange(bluejay, world, 1000, false);
        Thread.sleep(Duration.ofSeconds(2));
        if (rank == 0) {
            List<ProcessHandle> servers = RunProcesses.servers();
            List<Duration> before = servers.stream().map(Endurance::cpuTime).toList();
            Thread.sleep(Duration.ofSeconds(10));
            for (int i = 0; i < servers.size(); i++) {
                long usedMs = cpuTime(servers.get(i)).minus(before.get(i)).toMillis();
                System.out.println("an idle server used " + usedMs + " ms of CPU in 10 s");
                Check.that(usedMs < 100, "an idle server uses under 1% of a core");
            }
        } else {
            Thread.sleep(Duration.ofSeconds(10));
        }
    }

    private void mixedCalls(int calls) throws MPIException {
        Random random = new Random(calls);
        for (int call = 0; call < calls; call++) {
            try (Arena arena = Arena.ofConfined()) {
                Alltoall alltoall =
                        new Alltoall(arena, world, call, random.nextInt(1 << random.nextInt(20)), random.nextBoolean());
                alltoall.post(bluejay).waitFor();
                alltoall.verify();
            }
        }
    }

    private static long serversKiB(String field) throws IOException {
        long sum = 0;
        for (ProcessHandle server : RunProcesses.servers()) {
            sum += Files.readAllLines(Path.of("/proc/" + server.pid() + "/status")).stream()
                    .filter(line -> line.startsWith(field + ":"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        }
        return sum;
    }

    private static Duration cpuTime(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow();
    }
}
