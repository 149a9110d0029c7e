package dev.bluejay.cluster.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs that Slurm ends, and that share machines. After each test nothing may be left on any host or DPU. */
class JobEndTest extends OnSlurm {
    @ParameterizedTest
    @CsvSource({
        HOSTS + ", run, scancel",
        HOSTS + ", srun, scancel --signal=KILL",
        HOSTS_AND_DPUS + ", run, scancel --signal=KILL",
        HOSTS_AND_DPUS + ", srun, scancel"
    })
    void leavesNoServerWhenCancelled(String options, String command, String cancel) throws IOException {
        login(cancel + " " + submit(options, command)).assertSucceeded();

        await().atMost(DEADLINE).until(() -> cluster.processesWith("serve").isEmpty());
    }

    @Test
    void leavesNoServerAtTheTimeLimit() throws IOException {
        String job = submit("--time=1 " + HOSTS, "run");

        await().atMost(DEADLINE).until(() -> cluster.processesWith("serve").isEmpty());
        assertThat(login("scontrol show job " + job).out()).contains("Reason=TimeLimit");
    }

    @Test
    void sharesNodesAndDpusWithAJobThatEndsFirst() throws IOException {
        try (Running lasting = start("salloc -N2 bluejay srun --mode always --mpi=pmix ./loop -1 50 0")) {
            lasting.awaitOutput("running");

            Result brief = sbatch("-N2", "bluejay run --mode always ./loop 2 0 0");

            assertThat(brief.assertAllOffloaded().err()).contains("2 hosts and 2 DPUs");
            assertThat(lasting.finish("\n").assertAllOffloaded().out()).contains("right");
        }
    }

    /** Returns the job's number once its servers listen and its ranks, which ignore SIGTERM, have started. */
    private String submit(String options, String command) throws IOException {
        write("job.sh", """
                #!/bin/bash
                bluejay %s --mode always --staging 16MiB sh -c 'trap "" TERM; echo started; sleep 600'
                """.formatted(command));
        Path out = folder.resolve("out");
        Files.deleteIfExists(out);
        String job = login("sbatch --parsable --output=out " + options + " job.sh")
                .assertSucceeded()
                .out()
                .strip();
        await().atMost(DEADLINE)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(Files.readString(out)).contains("started"));
        assertThat(cluster.processesWith("serve")).hasSize(2);
        return job;
    }
}
