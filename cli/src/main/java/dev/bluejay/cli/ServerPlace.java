package dev.bluejay.cli;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.slurm.Task;
import java.util.Optional;

/**
 * A server's place in its job, as mpirun or srun tells it before MPI has started.
 *
 * @param local its number among the servers of its machine
 */
record ServerPlace(int number, int count, int local, int localCount) {
    private static final String PREFIX = "OMPI_COMM_WORLD_";

    static ServerPlace find() {
        return findTask()
                .filter(Task::hasMpi)
                .map(task -> new ServerPlace(task.number(), task.count(), task.local(), task.localCount()))
                .orElseGet(() -> new ServerPlace(read("RANK"), read("SIZE"), read("LOCAL_RANK"), read("LOCAL_SIZE")));
    }

    static void checkLauncher() {
        if (findTask().filter(task -> task.isOneOfSeveral() && !task.hasMpi()).isPresent()) {
            throw new LaunchException("srun has given the servers no way to find each other; add --mpi=pmix");
        }
    }

    /** The ranks of an mpirun inherit the variables of its daemons' tasks. */
    private static Optional<Task> findTask() {
        return System.getenv(PREFIX + "RANK") != null ? Optional.empty() : Task.find();
    }

    private static int read(String name) {
        return Integer.parseInt(System.getenv().getOrDefault(PREFIX + name, "0"));
    }
}
