package dev.bluejay.cluster.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.harness.SshCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Gives a class a real Slurm of its own, on which its tests take turns. The site has named its DPUs, and the working
 * folder has the programs {@code transpose} and {@code loop}.
 */
@Tag("long")
@Execution(ExecutionMode.SAME_THREAD)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnSlurm {
    static final Duration DEADLINE = Duration.ofMinutes(4);

    /** For salloc or sbatch: both hosts, with two tasks each. */
    static final String HOSTS = "--nodes=2 --ntasks-per-node=2";

    /** The same with their DPUs, as a second component. */
    static final String HOSTS_AND_DPUS = HOSTS + " : --partition=dpus --nodes=2";

    Path folder;
    SshCluster cluster;

    @BeforeAll
    void startSlurm(@TempDir Path temporary) throws IOException {
        folder = temporary;
        cluster = SshCluster.underSlurm(Files.createDirectory(folder.resolve("machines")));
        Files.copy(Path.of(Mpi.OPEN_MPI.compileExample()), folder.resolve("transpose"));
        Files.copy(Path.of(Mpi.OPEN_MPI.compileLoop()), folder.resolve("loop"));
    }

    @AfterEach
    void leavesNothingOnAnyMachine() {
        await().atMost(Duration.ofSeconds(45)).untilAsserted(() -> {
            assertThat(cluster.processes()).extracting(ProcessHandle::info).isEmpty();
            assertThat(cluster.files())
                    .noneMatch(file -> file.getFileName().toString().contains("bluejay"));
        });
    }

    @AfterAll
    void stopSlurm() {
        if (cluster != null) {
            cluster.close();
        }
    }

    void write(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text);
    }

    /** Runs shell commands on the login node. */
    Result login(String commands) {
        return Running.run(onLogin(commands), DEADLINE);
    }

    Running start(String commands) {
        return new Running(onLogin(commands), DEADLINE);
    }

    /** Runs a job script to its end. {@code sbatch --wait} would notice that up to 32 s late. */
    Result sbatch(String options, String script) throws IOException {
        write("job.sh", script.startsWith("#!") ? script : "#!/bin/bash\n" + script);
        int status = login("""
                rm -f out err
                job=$(sbatch --parsable --output=out --error=err %s job.sh) || exit
                while [[ $(squeue --noheader --jobs=$job) ]]; do sleep 0.5; done
                [[ $(scontrol show job $job) =~ ExitCode=([0-9]+):([0-9]+) ]] && exit $((BASH_REMATCH[1] + BASH_REMATCH[2]))
                """.formatted(options)).status();
        return new Result(status, Files.readString(folder.resolve("out")), Files.readString(folder.resolve("err")));
    }

    private ProcessBuilder onLogin(String commands) {
        ProcessBuilder shell = new ProcessBuilder(cluster.enter()).directory(folder.toFile());
        shell.command().addAll(List.of("bash", "-c", ". machines/profile\n" + commands));
        return shell;
    }
}
