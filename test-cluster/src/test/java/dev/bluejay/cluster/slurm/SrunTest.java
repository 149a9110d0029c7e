package dev.bluejay.cluster.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** {@code bluejay srun}. */
class SrunTest extends OnSlurm {
    @Test
    void tellsTasksInAutoOfTheirHostsServersWhateverTheDistribution() throws IOException {
        write("task", """
                until [ -e "$BLUEJAY_SERVERS_FILE" ]; do sleep 0.1; done
                echo $(hostname) $(sed -n $((BLUEJAY_SERVER_NUMBERS + 1))p "$BLUEJAY_SERVERS_FILE") "$@"
                """);

        Result result = sbatch(
                HOSTS, "bluejay srun --servers-per-dpu 2 --nodes 2 --quiet -l -m cyclic sh task --mode '$(exit 1); *'");

        assertThat(result.assertSucceeded().err())
                .doesNotContain(Result.TOOK_OVER)
                .contains("no counts from 4 ranks");
        assertThat(result.out().lines())
                .allMatch(line -> line.matches("([02]: host1 .*//198.19.1.2|[13]: host2 .*//198.19.2.2):.*"))
                .allMatch(line -> line.endsWith(" --mode $(exit 1); *"))
                .extracting(line -> line.split(" ", -1)[2])
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    void offloadsOnPartOfTheAllocationWithSeveralProgramsAndTheUsersProlog() throws IOException {
        write("prolog", "#!/bin/sh\necho export LD_PRELOAD=libm.so.6\n");
        write("show", "echo $LD_PRELOAD; exec ./loop 2 0 0\n");
        write("programs", "0 ./loop 2 0 0\n1 /bin/sh show\n");

        Result result = sbatch(HOSTS, """
                chmod +x prolog
                SLURM_TASK_PROLOG=$PWD/prolog bluejay srun --mode=always -N1 -n2 -w host2 --export=NONE --mpi=pmix \\
                    --multi-prog programs
                """);

        assertThat(result.assertAllOffloaded().summary()).endsWith("4 of 4 alltoall calls");
        assertThat(result.out()).contains("right", "libbluejay.so:libm.so.6");
    }

    @Test
    void offloadsAnMpichProgram() throws IOException {
        Result result = sbatch(HOSTS, "bluejay srun --mode always --mpi=pmi2 " + Mpi.MPICH.compileExample());

        assertThat(result.assertAllOffloaded().out()).contains("right on 4 of 4 ranks");
    }

    @Test
    void runsTheProgramInAutoThoughADpuIsOutOfReach() throws IOException {
        write("half", "dpu1\nabsent\n");
        try (Running run = start("salloc -N2 bluejay srun --dpufile half --mpi=pmix ./loop -1 5 7")) {
            run.awaitErrors(Result.TOOK_OVER);
            Result result = run.finish("\n");

            assertThat(result.status()).isEqualTo(7);
            assertThat(result.out()).contains("right");
            assertThat(result.fallback()).contains("cannot reach DPU absent");
        }
    }

    @Test
    void finishesTheProgramInAutoWhenAServerInTheAllocationIsKilled() {
        try (Running run =
                start("BLUEJAY_THRESHOLD=1 salloc " + HOSTS_AND_DPUS + " bluejay srun --mpi=pmix ./loop -1 5 0")) {
            run.awaitOutput("running");
            cluster.processesWith("--address=198.19.2.2").getFirst().destroyForcibly();
            run.awaitErrors(Result.TOOK_OVER);
            Result result = run.finish("\n");

            assertThat(result.assertSucceeded().out()).contains("right");
            assertThat(result.fallback()).endsWith("server 1: it was ended by signal 9 on dpu2");
            assertThat(result.routes()).containsPattern("[1-9]\\d* staged");
        }
    }

    @Test
    void saysWhatItCannotDo() {
        assertThat(login("bluejay srun -N2 ./loop").err()).contains("call this within sbatch or salloc");
        assertThat(login("salloc -N2 bluejay srun --task-prolog=x ./loop").err())
                .contains("SLURM_TASK_PROLOG");
        assertThat(login("echo host1 >one; salloc -N2 bluejay srun --mode off --hostfile one hostname")
                        .err())
                .contains("srun has put a task on host2, which is not one of the run's hosts");
    }
}
