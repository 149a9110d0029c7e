package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.mpi.Dialect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How the launcher, and an mpirun, get to the hosts or to the DPUs. */
public interface Access {
    /** What to put before a command to run it on a machine, which counts as gone after so much silence. */
    List<String> to(RemoteMachine machine, Duration silence);

    /** The same for the shell that is to end the run's processes there, and remove its folder. */
    default List<String> toHolder(RemoteMachine machine, Duration silence, Path folder) {
        return to(machine, silence);
    }

    /** The name by which mpirun must be told of a machine. */
    default String nameOf(String machine) {
        return machine;
    }

    /** The variables with which the program's mpirun reaches the named hosts, and keeps its files in a folder. */
    Map<String, String> variablesToReach(Dialect dialect, List<String> hosts, Path folder);

    /** Changes whatever of the caller's variables would mislead the program's mpirun. */
    default void adjust(Map<String, String> environment) {}

    /**
     * Unless the first DPU logs in to the others with its ssh, shell commands that run {@code /bin/sh} on the one that
     * {@code $machine} names. What that shell starts ends with it.
     */
    default Optional<String> findWayBetween(List<RemoteMachine> dpus) {
        return Optional.empty();
    }
}
