package dev.bluejay.cli;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.HostList;
import dev.bluejay.cli.hostfile.Pairing;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.mpi.Mapping;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts ranks on real hosts as mpirun's options say. */
final class Placements {
    private Placements() {}

    /**
     * With no number of ranks, a user's program gets every slot, and one of ours a rank on each host.
     *
     * @param known the hosts of a file or an allocation, if there is one
     */
    static Placement choose(
            @Nullable Integer ranks, List<Host> known, Function<List<Host>, Pairing> pairings, Software software) {
        List<Host> named = software.namedHosts();
        List<Host> hosts =
                named.isEmpty() ? known : known.isEmpty() ? HostList.merge(named) : HostList.select(named, known);
        Pairing pairing = pairings.apply(known.isEmpty() ? hosts : known);
        if (ranks == null && software.sections().isEmpty()) {
            return Placement.oneEach(hosts, pairing);
        }
        Mapping mapping = software.mapping();
        OptionalInt slots = HostList.slotsOf(hosts);
        int count = ranks != null ? ranks : countAll(hosts.size(), slots, mapping);
        return count > slots.orElse(count) && mapping.oversubscribes()
                ? HostList.oversubscribe(count, hosts, pairing)
                : Placement.deal(count, hosts, pairing, software.choosesMapping());
    }

    /** How many ranks mpirun starts on so many nodes, if it is given no number. */
    static int countAll(int nodes, OptionalInt slots, Mapping mapping) {
        if (mapping.hidesCount()) {
            throw new LaunchException("give -n RANKS, since only mpirun could work out how many this mapping makes");
        }
        OptionalInt each = mapping.ranksPerNode();
        long ranks = each.isPresent() ? (long) each.getAsInt() * nodes : slots.orElse(0);
        if (ranks == 0) {
            throw new LaunchException("give -n RANKS, or hosts that state their slots");
        }
        return (int) Math.min(ranks, Integer.MAX_VALUE);
    }
}
