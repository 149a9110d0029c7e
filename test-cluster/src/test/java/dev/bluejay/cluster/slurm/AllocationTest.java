package dev.bluejay.cluster.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands within an allocation, on hosts that have no sshd. */
class AllocationTest extends OnSlurm {
    @ParameterizedTest
    @ValueSource(strings = {"bluejay run", "bluejay srun", "hetjob"})
    void runsAJobScriptOfTheDocsUnchanged(String form) throws IOException {
        String script = Pattern.compile("(?s)```sh\n(#!.*?)```")
                .matcher(Files.readString(Checkout.ROOT.resolve("docs/slurm.md")))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(form))
                .findFirst()
                .orElseThrow();

        Result result = sbatch("", script).assertAllOffloaded();

        assertThat(result.out()).contains("right on 4 of 4 ranks");
        assertThat(result.err()).contains("on 2 hosts and 2 DPUs").doesNotContain("srun: error", "unknown variable");
        assertThat(result.routes()).containsPattern("[1-9]\\d* staged");
    }

    @Test
    void takesFullNamesFromAHostfileAndTheirRanksFromTheAllocation() throws IOException {
        write("hosts", "host2.cluster.test\nHOST1.cluster.test\n");

        Result result = login("salloc -N2 -n3 bluejay run --hostfile hosts --mode always ./loop 2 0 0");

        assertThat(result.assertAllOffloaded().err()).contains("3 ranks on 2 hosts and 2 DPUs");
    }

    @Test
    void putsNoRankOnTheDpusOfAnAllocationAndNeedsNoSsh() {
        Result result = login("""
                salloc --partition=all -N4 --ntasks-per-node=2 bluejay run --mode always sh -c '
                    [ $OMPI_COMM_WORLD_RANK != 0 ] || squeue --steps --noheader --format "%j %N"
                    exec ./loop 2 0 0'
                """);

        assertThat(result.assertAllOffloaded().err()).contains("4 ranks on 2 hosts and 2 DPUs");
        assertThat(result.out()).contains("bluejay dpu1", "bluejay dpu2");
    }

    @Test
    void runsServersOnTheHostsIfNothingNamesDpus() {
        Result result = login("BLUEJAY_SITE=/dev/null salloc -N2 bluejay run --mode always --interface eth0"
                + " --dpu-env 'OMPI_MCA_*' ./loop 2 0 0");

        assertThat(result.assertAllOffloaded().err()).contains("servers run on the hosts", "2 ranks on 2 hosts");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_5", "MPICH"})
    void startsOtherMpisThroughSlurm(Mpi mpi) throws IOException {
        Result result = sbatch(HOSTS, "bluejay run --mode always " + mpi.compileExample());

        assertThat(result.assertAllOffloaded().out()).contains("right on 4 of 4 ranks");
    }

    @Test
    void leavesEachNodeItsOwnGpus() throws IOException {
        write("gpus", "#!/bin/sh\necho export CUDA_VISIBLE_DEVICES=of-$(hostname)\n");

        Result result = sbatch("-N2", """
                chmod +x gpus
                export SLURM_TASK_PROLOG=$PWD/gpus CUDA_VISIBLE_DEVICES=of-host1
                bluejay run --mode off sh -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES'
                """);

        assertThat(result.assertSucceeded().out().lines())
                .containsExactlyInAnyOrder("host1 of-host1", "host2 of-host2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--link 1gbit", "--nodes 2"})
    void emulatesNodesIfAsked(String option) {
        Result result = login(
                "salloc -n3 bluejay run --mode always " + option + " sh -c 'echo job $SLURM_JOBID; exec ./loop 2 0 0'");

        assertThat(result.assertAllOffloaded().summary()).contains("6 of 6");
        assertThat(result.out()).containsPattern("job \\d+");
    }

    @Test
    void runsOnceUnderSrun() {
        Result result = login("srun -N2 -n3 --mpi=pmix bluejay run --mode always ./loop 2 0 0");

        assertThat(result.assertAllOffloaded().out()).containsOnlyOnce("right");
        assertThat(result.err()).containsOnlyOnce("3 ranks on 2 hosts").contains("srun has started this 3 times");
    }

    @Test
    void runsAnEmulationForEachTaskOfSrun() {
        Result result = login("srun -N1 -n2 bluejay run --mode off -n 1 --nodes 1 echo ran");

        assertThat(result.assertSucceeded().out().lines()).containsExactly("ran", "ran");
    }

    @Test
    void profilesOnTheAllocationsHostsThoughNothingNamesDpus() {
        Result result =
                login("BLUEJAY_SITE=/dev/null salloc -N2 bluejay profile -np 2 sh -c 'hostname; exec ./loop 2 0 0'");

        assertThat(result.assertSucceeded().out()).contains("host1", "host2", "MPI_Ialltoall");
    }

    @Test
    void givesTheBatchHostItsDpuIfItAloneIsChosen() throws IOException {
        Result result = sbatch(HOSTS, "bluejay run --mode always -H $(hostname):2 ./loop 2 0 0");

        assertThat(result.assertAllOffloaded().err()).contains("2 ranks on 1 host and 1 DPU");
    }

    @Test
    void givesServersUnderSrunTheirRanks() throws IOException {
        Result result = sbatch(HOSTS, """
                export BLUEJAY_SECRET=secret
                srun --overlap --mpi=pmix bluejay serve --staging 16MiB --interface eth0 --port 7471 >servers &
                export BLUEJAY_SERVERS=$(echo ofi+tcp://198.18.0.{1,2}:{7471,7472} | tr ' ' ,) BLUEJAY_MODE=always
                mkdir tally
                srun --overlap --mpi=pmix env BLUEJAY_TALLY=tally LD_PRELOAD=%s ./loop 2 0 0 && wait $! && cat tally/* servers
                """.formatted(Checkout.INSTALLATION.resolve("lib/libbluejay.so")));

        List<String> lines = result.assertSucceeded().out().lines().toList();
        assertThat(lines).filteredOn("2 offloaded"::equals).hasSize(4);
        assertThat(lines)
                .contains(
                        "server 0 listens at ofi+tcp://198.18.0.1:7471",
                        "server 1 listens at ofi+tcp://198.18.0.1:7472",
                        "server 2 listens at ofi+tcp://198.18.0.2:7471",
                        "server 3 listens at ofi+tcp://198.18.0.2:7472");
        assertThat(login("srun -n2 --mpi=none bluejay serve").err()).contains("add --mpi=pmix");
    }

    /** Slurm hands the submitter's limit on, which a login would not have. */
    @ParameterizedTest
    @ValueSource(strings = {"", "--srun=--mpi=pmix"})
    void hasTheDoctorSeeWhatTheJobGets(String option) {
        Result result = login("ulimit -Sl 1024; salloc " + HOSTS + " bluejay doctor --staging 16MiB " + option);

        assertThat(result.assertSucceeded().out())
                .containsPattern("host host2 .*\n(  .*\n)*  WARN locked memory: the limit is 1 ?MiB.*LimitMEMLOCK")
                .contains("OK   transfer: an alltoall was offloaded over ofi+tcp")
                .doesNotContain("through ssh");
    }
}
