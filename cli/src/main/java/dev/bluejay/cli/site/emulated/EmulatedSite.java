package dev.bluejay.cli.site.emulated;

import dev.bluejay.cli.mpi.Emulation;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.mpi.Slots;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.run.ResultFiles;
import dev.bluejay.cli.run.RunFolder;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Servers;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.run.TransportSetup;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Mpirun;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Announcement;
import dev.bluejay.cli.site.Environment;
import dev.bluejay.cli.site.Role;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Nodes emulated on this machine, with their network and the run's one folder. */
final class EmulatedSite implements Site {
    private final EmulatedCluster cluster;
    private final RunFolder folder;
    private final Path counts;

    /** With none, every node is this machine to MPI. */
    private final @Nullable Network network;

    EmulatedSite(EmulatedCluster cluster, Cleanup cleanup) {
        this.cluster = cluster;
        folder = cleanup.start(RunFolder::create);
        counts = folder.subfolder("counts");
        Links links = cluster.links();
        network = links == null ? null : new Network(cluster.nodes(), links, folder, cleanup);
    }

    @Override
    public int serverCount() {
        return cluster.nodes();
    }

    @Override
    public String describeServersMpirun() {
        return "their mpirun";
    }

    @Override
    public TransportSetup checkServerMachines(TransportSetup chosen) {
        return chosen;
    }

    @Override
    public ProcessBuilder prepareServers(ServerSetup setup, String secret) {
        Installation installation = Installation.running();
        RankScript script = Servers.script(installation, setup, List.of())
                .with("BLUEJAY_JAVA", installation.java().toString());
        ProcessBuilder mpirun = prepare(
                Role.SERVERS,
                new Software(installation, Launcher.ofOpenMpi(), List.of()),
                confine(Role.SERVERS, script).reportingText());
        mpirun.environment().put("BLUEJAY_SECRET", secret);
        // A profiler is meant for the program, and would mix the servers' calls into its report.
        mpirun.environment().remove("LD_PRELOAD");
        // A server that fails says why in one line, which mpirun's banners would only bury.
        mpirun.environment().put("OMPI_MCA_orte_execute_quiet", "1");
        mpirun.environment().putAll(Servers.MPI_VARIABLES);
        // Open MPI 5's runtime options would turn recovery on again.
        mpirun.environment().keySet().removeIf(name -> name.matches("(OMPI|PRTE)_MCA_(rtos|runtime_options)"));
        return mpirun;
    }

    @Override
    public ProcessBuilder prepareProgram(Program program, Map<String, String> variables, List<String> addresses) {
        return prepareRanks(
                program, variables, addresses.isEmpty() ? "" : cluster.layout().choose("BLUEJAY_SERVERS", addresses));
    }

    @Override
    public boolean knowsServerNumbers() {
        return true;
    }

    @Override
    public ProcessBuilder prepareProgramBeforeServers(Program program, Map<String, String> variables) {
        List<String> numbers =
                IntStream.range(0, serverCount()).mapToObj(Integer::toString).toList();
        ProcessBuilder mpirun =
                prepareRanks(program, variables, cluster.layout().choose(Announcement.NUMBERS_VARIABLE, numbers));
        mpirun.environment().putAll(Announcement.variables(folder.path()));
        return mpirun;
    }

    @Override
    public boolean wantsServers() {
        return Files.exists(folder.path().resolve(Announcement.WANTED));
    }

    @Override
    public void announce(List<String> addresses) {
        publish(Announcement.of(addresses));
    }

    @Override
    public void announceNone(String cause) {
        try {
            publish(Announcement.ofNone(cause));
        } catch (LaunchException _) {
            // Ranks that hear nothing stay on the host too.
        }
    }

    /** Here they are all below their mpirun, and end with it. */
    @Override
    public void abandonServers() {}

    @Override
    public boolean hasRunningRanks(Mpirun program) {
        return program.hasLocalRanks();
    }

    @Override
    public Path resultsFolder() {
        return counts;
    }

    @Override
    public List<String> readResults() {
        return ResultFiles.read(counts);
    }

    @Override
    public int ranks() {
        return cluster.ranks();
    }

    private void publish(String text) {
        Path draft = folder.write(Announcement.DRAFT, text);
        LaunchException.attempt(
                "tell the ranks of their servers",
                () -> Files.move(draft, draft.resolveSibling(Announcement.FILE), StandardCopyOption.ATOMIC_MOVE));
    }

    /** The choice is shell commands that give a rank its server. */
    private ProcessBuilder prepareRanks(Program program, Map<String, String> variables, String choice) {
        Software software = cluster.hostSoftware();
        RankScript script = Environment.withOddNames(
                program.script(() -> folder.link(software.installation().hostLibrary())), software);
        ProcessBuilder mpirun = prepare(
                Role.HOSTS,
                cluster.layout() instanceof Layout.ByRank ? software.withinOneNode() : software,
                choice + confine(Role.HOSTS, script).text());
        mpirun.environment().putAll(variables);
        mpirun.environment().put("BLUEJAY_TALLY", counts.toString());
        return mpirun;
    }

    private RankScript confine(Role role, RankScript script) {
        return cluster.separateCores()
                ? script.through(List.of("taskset", "-c", cluster.cores(role).toString()))
                : script;
    }

    private ProcessBuilder prepare(Role role, Software software, String script) {
        int processes = role == Role.HOSTS ? cluster.ranks() : cluster.nodes();
        List<Slots> nodes = network == null
                ? List.of(new Slots("localhost", processes))
                : network.name(role, role == Role.HOSTS ? cluster.slots() : Collections.nCopies(processes, 1));
        Emulation emulation = new Emulation(
                folder.subfolder(role.toString()),
                cluster.hostsShareCores(),
                network == null ? null : network.bridge(),
                software.arguments());
        ProcessBuilder builder = new ProcessBuilder();
        Environment.restoreLocale(builder.environment());
        String slurm = Environment.hideSlurm(builder.environment());
        return builder.command(Shell.concat(
                network == null ? List.of() : network.enter(),
                software.command(
                        processes,
                        nodes,
                        lines -> folder.write(role + ".machines", lines),
                        software.dialect().confine(emulation, builder.environment()),
                        folder.write(role + ".sh", slurm + script))));
    }
}
