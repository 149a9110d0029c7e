package dev.bluejay.cli.site.emulated;

import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.run.RunFolder;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Servers;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.run.Summary;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.Mpirun;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Environment;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Nodes emulated on this machine, with their network and the run's one folder. */
final class EmulatedSite implements Site {
    private static final String PARAMETER = "OMPI_MCA_";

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
    public ProcessBuilder prepareServers(ServerSetup setup, String secret) {
        Installation installation = Installation.running();
        RankScript script = Servers.script(installation, setup, List.of())
                .with("BLUEJAY_JAVA", installation.java().toString());
        ProcessBuilder mpirun = prepare(Role.SERVERS, "mpirun", script);
        mpirun.environment().put("BLUEJAY_SECRET", secret);
        // A profiler is meant for the program, and would mix the servers' calls into its report.
        mpirun.environment().remove("LD_PRELOAD");
        // A server that fails says why in one line, which mpirun's banners would only bury.
        mpirun.environment().put(PARAMETER + "orte_execute_quiet", "1");
        mpirun.environment().putAll(Servers.MPI_VARIABLES);
        return mpirun;
    }

    @Override
    public ProcessBuilder prepareProgram(Program program, Map<String, String> variables, List<String> addresses) {
        Software software = cluster.hostSoftware();
        RankScript script =
                program.script(() -> folder.link(software.installation().hostLibrary()));
        ProcessBuilder mpirun = prepare(Role.HOSTS, software.mpirun(), script);
        mpirun.environment().putAll(variables);
        mpirun.environment().put("BLUEJAY_TALLY", counts.toString());
        if (!addresses.isEmpty()) {
            mpirun.environment().put("BLUEJAY_SERVERS", String.join(",", addresses));
        }
        return mpirun;
    }

    @Override
    public boolean hasRunningRanks(Mpirun program) {
        return program.hasLocalRanks();
    }

    @Override
    public Summary summary() {
        return Summary.read(counts, cluster.ranks());
    }

    private ProcessBuilder prepare(Role role, String mpirun, RankScript script) {
        RankScript placed = cluster.separateCores()
                ? script.through(List.of("taskset", "-c", cluster.cores(role).toString()))
                : script;
        int processes = role == Role.HOSTS ? cluster.ranks() : cluster.nodes();
        List<String> start = network == null
                ? List.of(mpirun, "--host", "localhost:" + processes)
                : network.mpirun(mpirun, role, processes);
        String text = role == Role.SERVERS ? placed.reportingText() : placed.text();
        String file = folder.write(role + ".sh", text).toString();
        ProcessBuilder builder = new ProcessBuilder(
                Shell.concat(start, List.of("-n", "" + processes, "--bind-to", "none", "/bin/sh", file)));
        Environment.restoreLocale(builder.environment());
        setDefaults(builder.environment());
        confine(builder.environment(), folder.subfolder(role.toString()).toString());
        return builder;
    }

    /** What the user may choose otherwise. */
    private void setDefaults(Map<String, String> environment) {
        Environment.ALLOW_ROOT.forEach(environment::putIfAbsent);
        environment.putIfAbsent(PARAMETER + "pml", "ob1");
        environment.putIfAbsent(PARAMETER + "btl", "self,vader,tcp");
        if (cluster.hostsShareCores()) {
            environment.putIfAbsent(PARAMETER + "mpi_yield_when_idle", "1");
        }
    }

    /** Holds the job to the run's network, and its files to the run's folder. */
    private void confine(Map<String, String> environment, String files) {
        // Open MPI refuses a list of interfaces to avoid beside one to use.
        environment.keySet().removeIf(name -> name.matches(PARAMETER + "(btl|oob)_tcp_if_exclude"));
        environment.put(PARAMETER + "btl_tcp_if_include", network == null ? "lo" : Network.INTERFACE);
        environment.put(PARAMETER + "oob_tcp_if_include", network == null ? "lo" : Network.INTERFACE);
        if (network != null) {
            network.launchParameters().forEach((name, value) -> environment.put(PARAMETER + name, value));
        }
        environment.putAll(Environment.sharedMemoryIn(Path.of(files)));
        environment.put(PARAMETER + "orte_tmpdir_base", files);
        environment.put("PRTE_MCA_prte_tmpdir_base", files);
    }
}
