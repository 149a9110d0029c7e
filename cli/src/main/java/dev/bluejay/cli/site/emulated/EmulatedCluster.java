package dev.bluejay.cli.site.emulated;

import static dev.bluejay.cli.units.Plural.count;

import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.Role;
import dev.bluejay.cli.units.Link;
import dev.bluejay.transport.TransportKind;
import dev.bluejay.transport.TransportKind.Trait;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Nodes emulated on this machine, with one server each.
 *
 * @param link what joins the nodes; with none they share memory
 * @param hostLinks what joins a node's hosts to its server; with none they share memory
 * @param separateCores whether hosts keep to one half of the cores and servers to the other, since a real DPU's cores
 *     are extra hardware
 */
public record EmulatedCluster(
        int ranks,
        int nodes,
        @Nullable Link link,
        @Nullable HostLinks hostLinks,
        boolean separateCores,
        Software hostSoftware)
        implements Cluster {
    @Override
    public Site open(Cleanup cleanup) {
        return new EmulatedSite(this, cleanup);
    }

    @Override
    public String describe() {
        String text = count(ranks, "rank") + " on " + count(nodes, "emulated node");
        if (link != null) {
            text += " with " + link + " links";
        }
        if (hostLinks != null) {
            text += " and " + hostLinks.describe();
        }
        if (separateCores) {
            text += ", hosts on " + cores(Role.HOSTS).describe() + " and servers on "
                    + serverCores().describe();
        }
        return text;
    }

    /** Fills in what the user has left open about the way from hosts to servers. */
    public ServerSetup adapt(ServerSetup setup) {
        if (hostLinks == null) {
            return setup;
        }
        ServerSetup adapted = setup.across(hostLinks.interfaces());
        if (!TransportKind.has(adapted.provider(), Trait.VIRTUAL_LINKS)) {
            throw new LaunchException(
                    "the transport " + adapted.provider() + " cannot cross --host-link; use ofi, which is the default");
        }
        return adapted;
    }

    public Cores serverCores() {
        return cores(Role.SERVERS);
    }

    Cores cores(Role role) {
        if (!separateCores) {
            return Cores.allowed();
        }
        return role == Role.HOSTS
                ? Cores.allowed().lowerHalf()
                : Cores.allowed().upperHalf();
    }

    /** How many processes of one role each node holds. The longer runs of ranks come first, as the clients expect. */
    List<Integer> processesByNode(Role role) {
        int processes = processes(role);
        return IntStream.range(0, nodes)
                .mapToObj(node -> processes / nodes + (node < processes % nodes ? 1 : 0))
                .toList();
    }

    int processes(Role role) {
        return role == Role.HOSTS ? ranks : nodes;
    }

    boolean hostsShareCores() {
        return (separateCores ? ranks : ranks + nodes)
                > cores(Role.HOSTS).numbers().size();
    }
}
