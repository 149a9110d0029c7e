package dev.bluejay.cli.mpi;

import dev.bluejay.cli.shell.LaunchException;
import java.util.List;
import java.util.OptionalInt;

/** What the user's arguments and variables tell a launcher about where ranks go. */
public sealed interface Mapping permits OpenMpiMapping, HydraMapping {
    /** Whether ranks may go otherwise than by filling the hosts' slots in order. */
    boolean isChosen();

    /** Whether they are bound to cores. */
    boolean binds();

    /** Whether there may be more of them than slots. */
    boolean oversubscribes();

    /** How many each node gets, if that is said. */
    OptionalInt ranksPerNode();

    /** Whether only the launcher can tell how many ranks there are when it is given no number. */
    default boolean hidesCount() {
        return false;
    }

    /**
     * The node that the launcher would give each rank, for nodes that it cannot tell apart.
     *
     * @throws LaunchException if only the launcher could know
     */
    List<Integer> deal(int ranks, List<Integer> slots);

    /** The arguments, less what {@link #deal} has done in the launcher's place. */
    List<String> withinOneNode();
}
