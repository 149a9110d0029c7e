package dev.bluejay.cli.site.remote;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.run.RunFolder;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Servers;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.Summary;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.Mpirun;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Environment;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Real machines, each with a folder for the run. The script in a host's folder names the servers of that host's DPU
 * alone, so a rank uses them wherever mpirun has put it.
 */
final class RemoteSite implements Site {
    private static final String MPIRUN_SCRIPT = "mpirun.sh";
    private static final String SERVER_NUMBERS = "servers";
    private static final String TALLY = "tally";
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(10);

    private final RemoteCluster cluster;
    private final RemoteMpiruns mpiruns;
    private final RemoteFolders hosts;
    private final RemoteFolders dpus;

    RemoteSite(RemoteCluster cluster, Cleanup cleanup) {
        this.cluster = cluster;
        mpiruns = new RemoteMpiruns(
                cluster, "bluejay-" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits()));
        // mpirun makes the hosts' folder on this machine too, if that is no host.
        cleanup.start(() -> new RunFolder(mpiruns.folder(Role.HOSTS)));
        dpus = cleanup.start(() -> new RemoteFolders(mpiruns.folder(Role.SERVERS), cluster.dpus()));
        hosts = cleanup.start(() -> new RemoteFolders(mpiruns.folder(Role.HOSTS), cluster.hosts()));
    }

    @Override
    public int serverCount() {
        return cluster.serverCount();
    }

    @Override
    public String describeServersMpirun() {
        return "their mpirun on " + cluster.dpus().getFirst().login();
    }

    @Override
    public ProcessBuilder prepareServers(ServerSetup setup, String secret) {
        Map<RemoteMachine, Dpu> byMachine =
                cluster.placement().dpus().stream().collect(toMap(cluster::machineOf, dpu -> dpu));
        dpus.open(cluster.ssh());
        dpus.runEach(
                "write the servers' scripts",
                machine -> dpus.write(
                                RemoteMpiruns.RANK_SCRIPT,
                                serverScript(requireNonNull(byMachine.get(machine)), setup, secret))
                        + " && " + dpus.write(MPIRUN_SCRIPT, mpirunScript()));
        String script = mpiruns.folder(Role.SERVERS).resolve(MPIRUN_SCRIPT).toString();
        return new ProcessBuilder(cluster.ssh().shell(cluster.dpus().getFirst(), setup.peerTimeout(), script));
    }

    @Override
    public ProcessBuilder prepareProgram(Program program, Map<String, String> variables, List<String> addresses) {
        Path folder = mpiruns.folder(Role.HOSTS);
        Path library = cluster.hostSoftware().installation().hostLibrary();
        String script = program.script(() -> folder.resolve(library.getFileName()))
                .with(variables)
                .with("BLUEJAY_TALLY", folder.resolve(TALLY).toString())
                .with(Environment.sharedMemoryIn(folder))
                .text();
        Map<RemoteMachine, String> choices = addresses.isEmpty() ? Map.of() : chooseServers(addresses);
        String exports = Environment.exportsForHosts(cluster.hostSoftware());
        hosts.open(cluster.ssh());
        hosts.runEach(
                "write the ranks' script",
                host -> "mkdir " + TALLY + " && ln -s " + Shell.quote(library.toString()) + " . && "
                        + hosts.write(RemoteMpiruns.RANK_SCRIPT, exports + choices.getOrDefault(host, "") + script));

        RemoteMpiruns.Command command = mpiruns.program();
        ProcessBuilder mpirun = new ProcessBuilder(command.words());
        command.variables().forEach(mpirun.environment()::putIfAbsent);
        Environment.restoreLocale(mpirun.environment());
        return mpirun;
    }

    @Override
    public boolean hasRunningRanks(Mpirun program) {
        return hosts.haveProcesses(ANSWER_TIMEOUT);
    }

    /** A host that does not answer has only silent ranks. */
    @Override
    public Summary summary() {
        List<String> lines = hosts.tryEach(_ -> "ls " + TALLY + "; cat " + TALLY + "/*", ANSWER_TIMEOUT).stream()
                .flatMap(result -> result.lines().stream())
                .toList();
        long counted =
                lines.stream().filter(line -> line.matches("rank-[0-9]+")).count();
        return Summary.of(lines, cluster.ranks() - (int) counted);
    }

    private String serverScript(Dpu dpu, ServerSetup setup, String secret) {
        RemoteMachine machine = cluster.machineOf(dpu);
        Path folder = mpiruns.folder(Role.SERVERS);
        RankScript script = Servers.script(machine.software().installation(), setup, dpu.addresses())
                .with("BLUEJAY_SECRET", secret)
                .with(Environment.sharedMemoryIn(folder));
        return Environment.exportsForDpus(cluster.dpuSoftware()) + machine.preamble() + "echo $OMPI_COMM_WORLD_RANK >>"
                + folder.resolve(SERVER_NUMBERS) + "\n" + script.reportingText();
    }

    private String mpirunScript() {
        RemoteMpiruns.Command command = mpiruns.servers();
        return command.variables().entrySet().stream()
                .map(variable -> Shell.exportDefault(variable.getKey(), variable.getValue()))
                .collect(joining("", "", "exec " + Shell.quote(command.words()) + "\n"));
    }

    /** For each host, the commands that deal its ranks out to its DPU's servers in consecutive runs. */
    private Map<RemoteMachine, String> chooseServers(List<String> addresses) {
        Map<String, List<String>> byDpu = new HashMap<>();
        for (CommandResult result : dpus.runEach("find a server", _ -> "sort -n " + SERVER_NUMBERS)) {
            byDpu.put(
                    result.machine().login(),
                    result.lines().stream()
                            .map(Integer::valueOf)
                            .map(addresses::get)
                            .toList());
        }
        return cluster.placement().nodes().stream().collect(toMap(node -> cluster.machineOf(node.host()), node ->
                """
                set -- %s
                shift $((OMPI_COMM_WORLD_LOCAL_RANK * $# / OMPI_COMM_WORLD_LOCAL_SIZE))
                export BLUEJAY_SERVERS="$1"
                """.formatted(Shell.quote(requireNonNull(byDpu.get(node.dpu().login()))))));
    }
}
