package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command reads its input under a cap on memory and on the time of the CPU. Each case is a shell script. */
class HugeInputTest {
    private static final int HEAP_MIB = 128;

    @TempDir
    Path folder;

    @Test
    void refusesAFileWithNoEnd() {
        assertRefused(run(HEAP_MIB, "plan --hostfile /dev/zero --dpufile a"), "32 MiB");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            truncate -s 1G big; plan --hostfile big --dpufile a                          => 32 MiB
            truncate -s 1G big; plan --hostfile a --dpufile big                          => 32 MiB
            plan --hostfile a --dpufile /dev/zero                                        => 32 MiB
            yes a | plan --hostfile /dev/stdin --dpufile a                               => 32 MiB
            yes a | head -c 30M >big; plan --hostfile big --dpufile a                    => 1048576 lines
            yes a x | head -c 30M >big; plan --hostfile a --dpufile big                  => 1048576 lines
            seq -f n%.0f 1000000 >big; plan --hostfile big --dpufile a                   => 100000 machines
            SLURM_JOB_NODELIST='r[1-9999]n[1-9999]' plan --dpufile a                     => 100000 machines
            SLURM_JOB_NODELIST=a SLURM_TASKS_PER_NODE='1(x999999999)' plan --dpufile a   => 100000 machines
            SLURM_JOB_NODELIST=n$(printf '[1]%.0s' {1..30000}) plan --dpufile a          => 16 pairs
            echo a:600 >big; bluejay run --dry-run -n 600 --hostfile big --dpufile a true => 512; raise --servers-per-dpu
            bluejay run -n 600 --nodes 1 -- true                                         => 512; raise --nodes
            bluejay bench -n 600 --nodes 1                                               => 512; raise --nodes
            truncate -s 1G profile-0; bluejay profile --from .                           => 16 MiB
            yes '' | head -c 16M >profile-0; bluejay profile --from .                    => 65536 rows
            """)
    void refusesWithTheLimit(String script, String limit) {
        assertRefused(run(HEAP_MIB, script), limit);
    }

    @Test
    @Tag("long")
    void refusesProfilesThatAreTooManyTogether() {
        Result result = run(512, """
                { echo bluejay-profile 1 99 1000; yes MPI_Alltoall 2 1 1 1 1 1 1 1 1 /app | head -65536; echo end; } >one
                for rank in {0..98}; do ln one profile-$rank; done
                bluejay profile --from .
                """);

        assertRefused(result, "2097152 rows");
    }

    @Test
    @Tag("long")
    void plansForTwentyThousandHosts() {
        Result result = run(HEAP_MIB, """
                seq -f node%.0f.example 20000 >hosts
                seq 20000 | sed 's/.*/node& dpu& address=fd00::1/' >dpus
                bluejay run --dry-run -n 20000 --hostfile hosts --dpufile dpus -- true
                """);

        assertThat(result.assertSucceeded().out()).contains("rank 19999: host node20000.example, DPU dpu20000 at ");
    }

    private Result run(int heapMib, String script) {
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", """
                ulimit -t 60
                bluejay() { "$0" "$@"; }
                plan() { bluejay run --dry-run -n 1 "$@" -- true; }
                echo a >a
                """ + script, Checkout.script("bluejay"));
        shell.environment().put("JDK_JAVA_OPTIONS", "-Xmx" + heapMib + "m");
        return Running.run(shell.directory(folder.toFile()), Duration.ofMinutes(3));
    }

    private static void assertRefused(Result result, String limit) {
        assertThat(result.status()).as("%s", result).isOne();
        assertThat(result.err().lines().filter(line -> line.startsWith("bluejay: ")))
                .as("%s", result)
                .singleElement()
                .asString()
                .contains("the limit of " + limit);
    }
}
