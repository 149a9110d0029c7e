package dev.bluejay.cli.site.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.Pairing;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SlurmVariablesTest {
    private final Map<String, String> variables = new HashMap<>(Map.of(
            "SLURM_JOB_NODELIST", "n[1-2],n[1-2]-bf",
            "SLURM_TASKS_PER_NODE", "3,2,1(x2)",
            "SLURM_PROCID", "0",
            "SLURM_LOCALID", "0",
            "SLURM_GTIDS", "0",
            "SLURM_TASK_PID", "7"));

    @Test
    void leavesDpusOutOfTheHosts() {
        Allocation allocation = Allocation.of(variables);

        assertThat(allocation.hosts(Pairing.byPattern("{host}-bf.dpu")))
                .extracting(Host::name)
                .containsExactly("n1", "n2");
        assertThat(new Allocation(allocation.hosts(Pairing.byPattern("{host}-bf"))).tasks())
                .isEqualTo(5);
        assertThat(allocation.hosts(Pairing.byPattern("{host}.dpu"))).hasSize(4);
    }

    @Test
    void takesTheNodesOfAStepUnlessItHasKeptTheJobsCounts() {
        variables.putAll(Map.of("SLURM_STEP_NODELIST", "n2", "SLURM_STEP_TASKS_PER_NODE", "2"));
        assertThat(Allocation.of(variables).tasks()).isEqualTo(7);

        variables.put("SLURM_TASKS_PER_NODE", "2");
        assertThat(Allocation.of(variables).nodes()).extracting(Host::name).containsExactly("n2");

        variables.putAll(Map.of("SLURM_JOB_NODELIST", "n1", "SLURM_STEP_NODELIST", "of-another-job"));
        assertThat(Allocation.of(variables).nodes()).extracting(Host::name).containsExactly("n1");
    }

    @Test
    void takesTheFirstComponentOfAHeterogeneousJob() {
        Allocation allocation = Allocation.of(Map.of(
                "SLURM_JOB_NODELIST_HET_GROUP_0", "n[1-2]",
                "SLURM_TASKS_PER_NODE_HET_GROUP_0", "3(x2)",
                "SLURM_JOB_NODELIST_HET_GROUP_1", "n[1-2]-bf"));

        assertThat(allocation.tasks()).isEqualTo(6);
    }

    @Test
    void tellsATaskFromABatchScriptAndFromWhatTheTaskStarts() {
        assertThat(Task.find(variables, 7)).isEmpty();

        variables.putAll(
                Map.of("SLURM_STEP_NUM_TASKS", "4", "SLURM_PROCID", "3", "SLURM_LOCALID", "1", "SLURM_GTIDS", "1,3"));
        assertThat(Task.find(variables, 7)).contains(new Task(3, 4, 1, 2, true, false));
        assertThat(Task.find(variables, 8).orElseThrow().isOneOfSeveral()).isFalse();
    }
}
