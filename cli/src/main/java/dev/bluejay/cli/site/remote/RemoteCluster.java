package dev.bluejay.cli.site.remote;

import static dev.bluejay.cli.units.Plural.count;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.Parallel;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Role;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Hosts and DPUs that are reached through ssh. */
public record RemoteCluster(
        Placement placement, int serversPerDpu, Software hostSoftware, Software dpuSoftware, Ssh ssh)
        implements Cluster {
    @Override
    public int ranks() {
        return placement.ranks();
    }

    @Override
    public Site open(Cleanup cleanup) {
        return new RemoteSite(this, cleanup);
    }

    @Override
    public String describe() {
        return count(ranks(), "rank") + " on " + count(placement.nodes().size(), "host") + " and "
                + count(placement.dpus().size(), "DPU")
                + (serversPerDpu > 1 ? " for " + serversPerDpu + " servers each" : "");
    }

    public List<RemoteMachine> hosts() {
        return placement.nodes().stream().map(node -> machineOf(node.host())).toList();
    }

    public List<RemoteMachine> dpus() {
        return placement.dpus().stream().map(this::machineOf).toList();
    }

    /** The hosts, and then the DPUs. */
    public List<RemoteMachine> machines() {
        return Stream.concat(hosts().stream(), dpus().stream()).toList();
    }

    /**
     * Runs a command on each of these machines, role by role and with no input. Its words arrive as they are.
     *
     * @return a result for each, in order, also for one that cannot be reached
     */
    public List<CommandResult> runOn(
            List<RemoteMachine> machines, Function<RemoteMachine, List<String>> command, Duration timeout) {
        return Parallel.map(machines, machine -> {
            try (RemoteShell shell = new RemoteShell(machine, ssh)) {
                return shell.run(machine.preamble() + "(exec " + Shell.quote(command.apply(machine)) + ")", timeout);
            }
        });
    }

    /** Where the user has told a DPU's servers to listen. */
    public List<String> addressesOf(RemoteMachine machine) {
        return placement.dpus().stream()
                .filter(dpu -> machineOf(dpu).equals(machine))
                .flatMap(dpu -> dpu.addresses().stream())
                .toList();
    }

    int serverCount() {
        return placement.dpus().size() * serversPerDpu;
    }

    RemoteMachine machineOf(Host host) {
        return new RemoteMachine(Role.HOSTS, host.name(), host.origin(), hostSoftware);
    }

    RemoteMachine machineOf(Dpu dpu) {
        return new RemoteMachine(Role.SERVERS, dpu.login(), dpu.origin(), dpuSoftware);
    }
}
