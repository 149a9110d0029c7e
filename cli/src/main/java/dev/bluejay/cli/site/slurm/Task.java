package dev.bluejay.cli.site.slurm;

import java.util.Map;
import java.util.Optional;

/**
 * A task of a step that srun has started. A batch script is none, though Slurm gives it some of the same variables.
 *
 * @param local its number among the tasks of its node
 * @param isThisProcess false for a process that the task has started, which inherits the variables
 * @param hasMpi whether srun has given the tasks a way to find each other
 */
public record Task(int number, int count, int local, int localCount, boolean isThisProcess, boolean hasMpi) {
    public static Optional<Task> find() {
        return find(System.getenv(), ProcessHandle.current().pid());
    }

    static Optional<Task> find(Map<String, String> environment, long pid) {
        try {
            return Optional.of(new Task(
                    Integer.parseInt(environment.getOrDefault("SLURM_PROCID", "")),
                    Integer.parseInt(environment.getOrDefault("SLURM_STEP_NUM_TASKS", "")),
                    Integer.parseInt(environment.getOrDefault("SLURM_LOCALID", "")),
                    environment.getOrDefault("SLURM_GTIDS", "").split(",", -1).length,
                    Long.toString(pid).equals(environment.get("SLURM_TASK_PID")),
                    environment.containsKey("PMIX_RANK") || environment.containsKey("PMI_RANK")));
        } catch (NumberFormatException _) {
            return Optional.empty();
        }
    }

    /** A command that starts ranks of its own must run once, though srun starts it for each task. The first says so. */
    public static boolean leavesItToTheFirst() {
        Optional<Task> task = find().filter(Task::isOneOfSeveral);
        task.filter(first -> first.number == 0)
                .ifPresent(first -> System.err.println(
                        "bluejay: srun has started this " + first.count + " times, and only its first task goes on"));
        return task.filter(other -> other.number > 0).isPresent();
    }

    /** Whether srun has started this very command more than once. */
    public boolean isOneOfSeveral() {
        return isThisProcess && count > 1;
    }
}
