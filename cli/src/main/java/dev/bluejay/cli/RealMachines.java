package dev.bluejay.cli;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.Hostfile;
import dev.bluejay.cli.hostfile.Pairing;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.remote.Access;
import dev.bluejay.cli.site.remote.RankLauncher;
import dev.bluejay.cli.site.remote.RemoteCluster;
import dev.bluejay.cli.site.remote.SshAccess;
import dev.bluejay.cli.site.slurm.Allocation;
import dev.bluejay.cli.site.slurm.SlurmAccess;
import dev.bluejay.cli.site.slurm.Srun;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The hosts and DPUs that the user, the site and Slurm have named between them, and the way to each. */
final class RealMachines {
    private final Allocation allocation = Allocation.of(System.getenv());
    private final SiteOptions site = SiteOptions.read();
    private final Software onHosts;
    private final DpuOptions dpus;

    /** None if only {@code -H} names any. */
    private final List<Host> hosts;

    private final Function<List<Host>, Pairing> pairings;

    /** With no hostfile, the hosts are those of the allocation. If nothing names their DPUs, they are their own. */
    RealMachines(@Nullable Path hostfile, Software onHosts, DpuOptions dpus, boolean needsNoDpus) {
        this.onHosts = onHosts;
        this.dpus = dpus;
        site.fill(dpus);
        boolean allocated = hostfile == null && !allocation.nodes().isEmpty();
        boolean areOwnDpus = !dpus.namesDpus() && (needsNoDpus || allocated);
        if (areOwnDpus && !needsNoDpus) {
            System.err.println("bluejay: neither an option nor the site names DPUs, so any servers run on the hosts");
        }
        pairings = areOwnDpus ? _ -> Pairing.byPattern(Pairing.HOST) : dpus::pairing;
        hosts = hostfile != null
                ? Hostfile.read(hostfile)
                : allocated ? allocation.hosts(pairings.apply(allocation.nodes())) : List.of();
        if (hosts.isEmpty() && onHosts.namedHosts().isEmpty()) {
            throw new LaunchException("outside a Slurm allocation, the hosts must be named with --hostfile or -H");
        }
    }

    RemoteCluster forMpirun(@Nullable Integer ranks) {
        List<Host> counted = ranks == null ? allocation.withTasks(hosts) : hosts;
        return cluster(Placements.choose(ranks, counted, pairings, onHosts), _ -> Optional.empty());
    }

    /** For a program whose words are a line of srun, which may use any of the hosts. */
    RemoteCluster forUsersSrun() {
        return cluster(oneEach(), _ -> Optional.of(new Srun(onHosts.installation(), List.of())));
    }

    /** For a program that srun starts once on each host, with these options. */
    RemoteCluster forOneTaskEach(List<String> options) {
        Srun.check(options);
        Placement placement = oneEach();
        int count = placement.nodes().size();
        return cluster(placement, access -> {
            String names = placement.nodes().stream()
                    .map(node -> access.nameOf(node.host().name()))
                    .collect(joining(","));
            List<String> where =
                    List.of("--nodelist=" + names, "--nodes=" + count, "--ntasks=" + count, "--ntasks-per-node=1");
            return Optional.of(new Srun(onHosts.installation(), Shell.concat(where, options)));
        });
    }

    private Placement oneEach() {
        return Placement.oneEach(hosts, pairings.apply(hosts));
    }

    /** Who gives {@code --ssh} wants it for DPUs, even for those that Slurm could reach. */
    private RemoteCluster cluster(Placement placement, Function<Access, Optional<RankLauncher>> otherLauncher) {
        Ssh ssh = dpus.ssh().orElse(Ssh.DEFAULT);
        Ssh sshToHosts =
                new Ssh(Shell.concat(ssh.words(), placement.hostsLogin().sshOptions()));
        Optional<SlurmAccess> slurm = SlurmAccess.find(placement, sshToHosts);
        Access toHosts = slurm.isPresent() ? slurm.get() : new SshAccess(sshToHosts);
        boolean dpusToo =
                dpus.ssh().isEmpty() && slurm.filter(SlurmAccess::reachesDpus).isPresent();
        return new RemoteCluster(
                placement,
                dpus.serversEach(),
                onHosts,
                dpus.software(),
                dpus.setup(site.interfaces()),
                toHosts,
                dpusToo ? toHosts : new SshAccess(ssh),
                otherLauncher.apply(toHosts));
    }
}
