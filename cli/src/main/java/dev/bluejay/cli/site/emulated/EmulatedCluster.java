package dev.bluejay.cli.site.emulated;

import static dev.bluejay.cli.units.Plural.count;

import dev.bluejay.cli.devices.Chooser;
import dev.bluejay.cli.devices.Libfabric;
import dev.bluejay.cli.devices.ListenChoice;
import dev.bluejay.cli.devices.Machine;
import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.run.TransportSetup;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.Role;
import dev.bluejay.protocol.Limits;
import dev.bluejay.transport.TransportKind.Trait;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Nodes emulated on this machine, with one server each.
 *
 * @param slots how many ranks each node takes
 * @param links with none, all share memory
 * @param separateCores whether hosts keep to one half of the cores and servers to the other, since a real DPU's cores
 *     are extra hardware
 */
public record EmulatedCluster(
        int ranks, List<Integer> slots, @Nullable Links links, boolean separateCores, Software hostSoftware)
        implements Cluster {
    /** Refuses what only a launcher that sees the nodes could do. */
    public EmulatedCluster {
        Layout _ = layOut(ranks, slots, links, hostSoftware);
    }

    /** As even as they go, the larger first. */
    public static List<Integer> evenSlots(int ranks, int nodes) {
        return IntStream.range(0, nodes)
                .mapToObj(node -> Placement.evenShare(ranks, nodes, node))
                .toList();
    }

    @Override
    public String describe() {
        String text = count(ranks, "rank") + " on " + count(nodes(), "emulated node");
        if (links != null) {
            text += " with " + links.describe();
        }
        if (separateCores) {
            text += ", hosts on " + cores(Role.HOSTS).describe() + " and servers on "
                    + cores(Role.SERVERS).describe();
        }
        return text;
    }

    @Override
    public Optional<String> emulatedDpuCores() {
        return Optional.of(cores(Role.SERVERS).toString());
    }

    @Override
    public TransportSetup chooseTransport(TransportOptions asked, Mode mode) {
        if (links != null) {
            return links.chooseTransport(asked);
        }
        Machine machine = Machine.read();
        TransportChoice transport = new Chooser(machine, asked).transport(false);
        Libfabric.check(transport);
        // Nothing outside this machine has any business with an emulated run.
        boolean sockets = transport.has(Trait.NETWORK) && !transport.has(Trait.RDMA);
        TransportOptions options = sockets ? asked.withDefaultInterfaces(List.of("lo")) : asked;
        ListenChoice choice = new Chooser(machine, options).addresses(transport);
        String where = choice.listeners().isEmpty() ? "" : ", at " + choice.describeListeners();
        return new TransportSetup(new TransportChoice(transport.provider(), transport.reason() + where), options);
    }

    @Override
    public void checkRanksPerServer() {
        int most = Math.ceilDiv(ranks, nodes());
        if (most > Limits.SESSIONS) {
            throw new LaunchException("-n " + ranks + ": a server would get " + most + " ranks, more than the limit of "
                    + Limits.SESSIONS + "; raise --nodes");
        }
    }

    @Override
    public Site open(Cleanup cleanup) {
        return new EmulatedSite(this, cleanup);
    }

    int nodes() {
        return slots.size();
    }

    Layout layout() {
        return layOut(ranks, slots, links, hostSoftware);
    }

    private static Layout layOut(int ranks, List<Integer> slots, @Nullable Links links, Software software) {
        if (slots.size() == 1 || (!software.choosesMapping() && slots.equals(evenSlots(ranks, slots.size())))) {
            return new Layout.Even();
        }
        return links != null
                ? new Layout.ByHostName()
                : new Layout.ByRank(software.mapping().deal(ranks, slots), software.dialect());
    }

    Cores cores(Role role) {
        Cores all = Cores.allowed();
        return !separateCores ? all : role == Role.HOSTS ? all.lowerHalf() : all.upperHalf();
    }

    boolean hostsShareCores() {
        return (separateCores ? ranks : ranks + nodes())
                > cores(Role.HOSTS).numbers().size();
    }
}
