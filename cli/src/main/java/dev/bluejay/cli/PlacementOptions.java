package dev.bluejay.cli;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.mpi.Section;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.slurm.Allocation;
import dev.bluejay.cli.site.slurm.Task;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say where ranks and servers run: on emulated nodes, or on real hosts and DPUs. */
final class PlacementOptions {

    static final List<String> EMULATED_ONLY = List.of("--nodes", "--link", "--dpu-link", "--host-link", "--host-links");
    private static final List<String> REMOTE_ONLY = List.of(
            "--servers-per-dpu",
            "--prefix",
            "--dpu-prefix",
            "--dpu-mpirun",
            "--dpu-mpirun-args",
            "--dpu-setup",
            "--dpu-env",
            "--ssh",
            "--dry-run");

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command = CommandSpec.create();

    @Mixin
    private EmulatedOptions emulated = new EmulatedOptions();

    @Option(
            names = "--hostfile",
            paramLabel = "FILE",
            description = "Run on these hosts, with lines such as 'node1 slots=4'. Default: those"
                    + " of the Slurm allocation.")
    private @Nullable Path hostfile;

    @Mixin
    private DpuOptions dpus = new DpuOptions();

    @Option(names = "--prefix", paramLabel = "DIR", description = "Where Bluejay is on the hosts. Default: as here.")
    private @Nullable Path prefix;

    @Option(
            names = "--mpirun",
            paramLabel = "PATH",
            description =
                    "The launcher of the program's MPI. Default: that of the MPI which the program is linked to, or"
                            + " else the mpirun on the PATH.")
    private @Nullable String mpirun;

    @Option(
            names = "--mpirun-args",
            paramLabel = "WORDS",
            description = "More arguments for the program's mpirun, as in --mpirun-args='--map-by node'.")
    private List<String> mpirunArguments = List.of();

    /**
     * The cluster that the options describe. Nothing has been contacted yet.
     *
     * @param ranks one for each node if there is no number
     * @param measuring whether emulated hosts and servers get separate cores even with no link
     * @param usual gives the hosts' launcher if none is named
     */
    Cluster cluster(@Nullable Integer ranks, boolean measuring, Supplier<Launcher> usual) {
        return cluster(ranks, measuring, hostSoftware(usual, List.of()), false);
    }

    /** The same for the user's programs. */
    Cluster cluster(ProgramOptions programs) {
        return cluster(programs.ranks(), false, hostSoftware(programs), false);
    }

    /** The same for a run with no servers, whose hosts need no DPUs. */
    Cluster hostsAlone(ProgramOptions programs) {
        return cluster(programs.ranks(), false, hostSoftware(programs), true);
    }

    /** The machines for a program that srun is to start. */
    RealMachines forSrun() {
        if (!Allocation.exists(System.getenv())) {
            throw new LaunchException(
                    "the servers must know their hosts before srun starts, so call this within sbatch or salloc");
        }
        return real(hostSoftware(Launcher::onPath, List.of()), false);
    }

    /** Whether srun has started this for several tasks, of which another runs it for all. Emulations are each their own. */
    boolean isLeftToFirstTask() {
        return !asksForEmulation() && Task.leavesItToTheFirst();
    }

    Launcher launcher(Supplier<Launcher> usual) {
        return mpirun != null ? Launcher.named(mpirun) : usual.get();
    }

    private Software hostSoftware(ProgramOptions programs) {
        Software software = hostSoftware(programs::usualLauncher, programs.sections());
        programs.check(software.launcher());
        return software;
    }

    private Software hostSoftware(Supplier<Launcher> usual, List<Section> sections) {
        return new Software(installation("--prefix", prefix), launcher(usual), words(mpirunArguments), sections);
    }

    private Cluster cluster(@Nullable Integer ranks, boolean measuring, Software onHosts, boolean needsNoDpus) {
        List<Host> named = onHosts.namedHosts();
        boolean inAllocation =
                Allocation.exists(System.getenv()) && named.stream().noneMatch(EmulatedOptions::isLoopback);
        boolean fills = inAllocation
                && named.isEmpty()
                && ranks == null
                && !onHosts.sections().isEmpty();
        // There, a number of ranks alone asks for emulated nodes, unless the site has named its DPUs.
        boolean usesAllocation = inAllocation
                && !asksForEmulation()
                && (fills || needsNoDpus || SiteOptions.read().namesDpus());
        if (hostfile != null || dpus.namesDpus() || usesAllocation || !emulated.standsFor(named)) {
            return real(onHosts, needsNoDpus).forMpirun(ranks);
        }
        refuse(REMOTE_ONLY, "is for real machines; give --hostfile and --dpufile");
        return fills && onHosts.mapping().ranksPerNode().isEmpty()
                ? emulated.cluster(Allocation.of(System.getenv()).tasks(), measuring, onHosts)
                : emulated.cluster(ranks, measuring, onHosts);
    }

    private RealMachines real(Software onHosts, boolean needsNoDpus) {
        refuse(EMULATED_ONLY, "is for emulated nodes, and cannot be used with real hosts and DPUs");
        return new RealMachines(hostfile, onHosts, dpus, needsNoDpus);
    }

    private boolean asksForEmulation() {
        return EMULATED_ONLY.stream().anyMatch(this::isGiven);
    }

    private boolean isGiven(String option) {
        return command.commandLine().getParseResult().hasMatchedOption(option);
    }

    private void refuse(List<String> options, String reason) {
        for (String option : options) {
            if (isGiven(option)) {
                throw new LaunchException(option + " " + reason);
            }
        }
    }

    static Installation installation(String option, @Nullable Path prefix) {
        if (prefix != null && !prefix.isAbsolute()) {
            throw new LaunchException(option + " is a folder on other machines, so it must begin with /");
        }
        return prefix == null ? Installation.running() : Installation.running().at(prefix);
    }

    static List<String> words(List<String> texts) {
        return texts.stream().flatMap(text -> Shell.split(text).stream()).toList();
    }
}
