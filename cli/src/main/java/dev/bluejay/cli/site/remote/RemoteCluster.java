package dev.bluejay.cli.site.remote;

import static dev.bluejay.cli.units.Plural.count;
import static java.util.Comparator.comparingInt;

import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.run.TransportSetup;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.Role;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Real hosts and DPUs.
 *
 * @param otherLauncher what starts the program, unless that is its mpirun. It decides how many ranks each host gets
 */
public record RemoteCluster(
        Placement placement,
        int serversPerDpu,
        Software hostSoftware,
        Software dpuSoftware,
        DpuSetup dpuSetup,
        Access hostAccess,
        Access dpuAccess,
        Optional<RankLauncher> otherLauncher)
        implements Cluster {
    @Override
    public int ranks() {
        return placement.ranks();
    }

    @Override
    public String describe() {
        return (otherLauncher.isPresent() ? "srun's ranks" : count(ranks(), "rank")) + " on "
                + count(placement.nodes().size(), "host") + " and "
                + count(placement.dpus().size(), "DPU")
                + (serversPerDpu > 1 ? " for " + serversPerDpu + " servers each" : "");
    }

    @Override
    public Optional<String> emulatedDpuCores() {
        return Optional.empty();
    }

    @Override
    public TransportSetup chooseTransport(TransportOptions asked, Mode mode) {
        Dpu most = Collections.max(
                placement.dpus(), comparingInt(dpu -> dpu.addresses().size()));
        if (!most.addresses().isEmpty() && asked.namesWhereToListen()) {
            throw new LaunchException(
                    most.origin() + " gives an address; remove every address=, or else --device and --interface");
        }
        if (asked.excludesNetwork() && !placement.nodes().stream().allMatch(Placement.Node::isOneMachine)) {
            throw new LaunchException("the transport local cannot cross from a host to its DPU; use rdmacm or ofi");
        }
        List<RemoteMachine> machines = mode == Mode.OFF
                ? hosts()
                : Stream.concat(hosts().stream(), dpus().stream()).toList();
        // The launcher's own machine has no say, as it may be a login node.
        TransportChoice fallback = Inspection.findNeedForSockets(Inspection.requireAll(machines, Inspection::of))
                .orElse(TransportChoice.overRdma(
                        "every " + (mode == Mode.OFF ? "host" : "machine") + " has an active RDMA port"));
        return TransportSetup.of(
                asked.withAddresses(most.addresses()).withDefaultInterfaces(dpuSetup.interfaces()), fallback);
    }

    @Override
    public void checkRanksPerServer() {
        placement.checkRanksPerServer(serversPerDpu, hostSoftware.choosesMapping());
    }

    @Override
    public void checkHosts() {
        Inspection.requireAll(hosts(), Inspection::of);
    }

    @Override
    public Site open(Cleanup cleanup) {
        return new RemoteSite(this, cleanup);
    }

    public List<RemoteMachine> hosts() {
        return placement.nodes().stream()
                .map(Placement.Node::host)
                .map(host -> new RemoteMachine(
                        Role.HOSTS, host.name(), host.origin(), List.of(), hostSoftware, DpuSetup.NONE, hostAccess))
                .toList();
    }

    public List<RemoteMachine> dpus() {
        return placement.dpus().stream()
                .map(dpu -> new RemoteMachine(
                        Role.SERVERS, dpu.login(), dpu.origin(), dpu.addresses(), dpuSoftware, dpuSetup, dpuAccess))
                .toList();
    }

    int serverCount() {
        return placement.dpus().size() * serversPerDpu;
    }
}
