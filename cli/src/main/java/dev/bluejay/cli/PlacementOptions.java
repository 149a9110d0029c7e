package dev.bluejay.cli;

import dev.bluejay.cli.hostfile.Dpufile;
import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.Hostfile;
import dev.bluejay.cli.hostfile.Pairing;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.hostfile.Slurm;
import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.mpi.Section;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.remote.RemoteCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say where ranks and servers run: on emulated nodes, or on real hosts and DPUs. */
final class PlacementOptions {

    private static final List<String> EMULATED_ONLY =
            List.of("--nodes", "--link", "--dpu-link", "--host-link", "--host-links");
    private static final List<String> REMOTE_ONLY = List.of(
            "--servers-per-dpu", "--prefix", "--dpu-prefix", "--dpu-mpirun", "--dpu-mpirun-args", "--ssh", "--dry-run");

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command = CommandSpec.create();

    @Mixin
    private EmulatedOptions emulated = new EmulatedOptions();

    @Option(
            names = "--hostfile",
            paramLabel = "FILE",
            description = "Run on these hosts, with lines such as 'node1 slots=4'. With --dpufile or --dpu-pattern,"
                    + " the default is the hosts of the Slurm allocation.")
    private @Nullable Path hostfile;

    @Option(
            names = "--dpufile",
            paramLabel = "FILE",
            description = "The hosts' DPUs: 'HOST DPU' on each line, or only DPUs in the hosts' order. A line may end"
                    + " with address=IP.")
    private @Nullable Path dpufile;

    @Option(
            names = "--dpu-pattern",
            paramLabel = "PATTERN",
            description = "In place of a dpufile, the DPUs' names, such as {host}-bf.")
    private @Nullable String dpuPattern;

    @Option(
            names = "--servers-per-dpu",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "How many servers share the ranks of a DPU's host, each on a core. Default: 1.")
    private int serversPerDpu = 1;

    @Option(names = "--prefix", paramLabel = "DIR", description = "Where Bluejay is on the hosts. Default: as here.")
    private @Nullable Path prefix;

    @Option(names = "--dpu-prefix", paramLabel = "DIR", description = "Where Bluejay is on the DPUs. Default: as here.")
    private @Nullable Path dpuPrefix;

    @Option(
            names = "--mpirun",
            paramLabel = "PATH",
            description =
                    "The launcher of the program's MPI. Default: that of the MPI which the program is linked to, or"
                            + " else the mpirun on the PATH.")
    private @Nullable String mpirun;

    @Option(names = "--dpu-mpirun", paramLabel = "PATH", description = "The mpirun of the DPUs' Open MPI.")
    private String dpuMpirun = Launcher.DEFAULT_NAME;

    @Option(
            names = "--mpirun-args",
            paramLabel = "WORDS",
            description = "More arguments for the program's mpirun, as in --mpirun-args='--map-by node'.")
    private List<String> mpirunArguments = List.of();

    @Option(names = "--dpu-mpirun-args", paramLabel = "WORDS", description = "The same for the servers' mpirun.")
    private List<String> dpuMpirunArguments = List.of();

    @Option(
            names = "--ssh",
            paramLabel = "WORDS",
            description = "How to reach hosts and DPUs from here, such as 'ssh -p 2222'. Default: ssh.")
    private String ssh = "ssh";

    /**
     * The cluster that the options describe. Nothing has been contacted yet.
     *
     * @param ranks one for each node if there is no number
     * @param measuring whether emulated hosts and servers get separate cores even with no link
     * @param usual gives the hosts' launcher if none is named
     */
    Cluster cluster(@Nullable Integer ranks, boolean measuring, Supplier<Launcher> usual) {
        return cluster(ranks, measuring, hostSoftware(usual, List.of()), this::pairing);
    }

    /** The same for the user's programs. */
    Cluster cluster(ProgramOptions programs) {
        return cluster(programs.ranks(), false, hostSoftware(programs), this::pairing);
    }

    /** The same for a run with no servers, whose hosts need no DPUs. */
    Cluster hostsAlone(ProgramOptions programs) {
        return cluster(
                programs.ranks(),
                false,
                hostSoftware(programs),
                dpufile == null && dpuPattern == null ? _ -> Pairing.byPattern(Pairing.HOST) : this::pairing);
    }

    private Software hostSoftware(ProgramOptions programs) {
        Software software = hostSoftware(programs::usualLauncher, programs.sections());
        programs.check(software.launcher());
        return software;
    }

    private Software hostSoftware(Supplier<Launcher> usual, List<Section> sections) {
        Launcher launcher = mpirun != null ? Launcher.named(mpirun) : usual.get();
        return new Software(installation("--prefix", prefix), launcher, words(mpirunArguments), sections);
    }

    private Cluster cluster(
            @Nullable Integer ranks, boolean measuring, Software onHosts, Function<List<Host>, Pairing> pairing) {
        if (hostfile == null && dpufile == null && dpuPattern == null && emulated.standsFor(onHosts.namedHosts())) {
            refuse(REMOTE_ONLY, "is for real machines; give --hostfile and --dpufile");
            return emulated.cluster(ranks, measuring, onHosts);
        }
        refuse(EMULATED_ONLY, "is for emulated nodes, and cannot be used with real hosts and DPUs");
        Software onDpus = new Software(
                installation("--dpu-prefix", dpuPrefix),
                new Launcher(dpuMpirun, Dialect.OPEN_MPI),
                words(dpuMpirunArguments));
        Placement placement = Placements.choose(ranks, hosts(onHosts), pairing, onHosts);
        Ssh shell = ssh.isBlank() ? Ssh.DEFAULT : new Ssh(Shell.split(ssh));
        return new RemoteCluster(placement, serversPerDpu, onHosts, onDpus, shell);
    }

    private List<Host> hosts(Software onHosts) {
        List<Host> hosts = hostfile != null ? Hostfile.read(hostfile) : Slurm.hosts(System.getenv());
        if (hosts.isEmpty() && onHosts.namedHosts().isEmpty()) {
            throw new LaunchException("outside a Slurm allocation, the hosts must be named with --hostfile or -H");
        }
        return hosts;
    }

    private Pairing pairing(List<Host> hosts) {
        if (dpufile != null && dpuPattern == null) {
            return new Dpufile(dpufile, hosts);
        }
        if (dpufile == null && dpuPattern != null) {
            return Pairing.byPattern(dpuPattern);
        }
        throw new LaunchException("name the hosts' DPUs with either --dpufile or --dpu-pattern");
    }

    private void refuse(List<String> options, String reason) {
        for (String option : options) {
            if (command.commandLine().getParseResult().hasMatchedOption(option)) {
                throw new LaunchException(option + " " + reason);
            }
        }
    }

    private static Installation installation(String option, @Nullable Path prefix) {
        if (prefix != null && !prefix.isAbsolute()) {
            throw new LaunchException(option + " is a folder on other machines, so it must begin with /");
        }
        return prefix == null ? Installation.running() : Installation.running().at(prefix);
    }

    private static List<String> words(List<String> texts) {
        return texts.stream().flatMap(text -> Shell.split(text).stream()).toList();
    }
}
