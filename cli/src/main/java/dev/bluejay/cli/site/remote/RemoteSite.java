package dev.bluejay.cli.site.remote;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.mpi.OpenMpi;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.run.ResultFiles;
import dev.bluejay.cli.run.RunFolder;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Site;
import dev.bluejay.cli.run.TransportSetup;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Mpirun;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Announcement;
import dev.bluejay.cli.site.Environment;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/**
 * Real machines, each with a folder for the run. The script in a host's folder names the servers of that host's DPU
 * alone, so a rank uses them wherever mpirun has put it.
 */
final class RemoteSite implements Site {
    private static final String COUNTS = "counts";
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(10);

    private final RemoteCluster cluster;
    private final RemoteMpiruns mpiruns;
    private final RankLauncher launcher;
    private final RemoteFolders hosts;
    private final RemoteFolders dpus;

    RemoteSite(RemoteCluster cluster, Cleanup cleanup) {
        this.cluster = cluster;
        mpiruns = new RemoteMpiruns(
                cluster,
                "bluejay-" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits()),
                lines -> cleanup.start(RunFolder::create).write("machines", lines));
        launcher = cluster.otherLauncher().orElse(mpiruns);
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
    public TransportSetup checkServerMachines(TransportSetup chosen) {
        TransportSetup needed = Inspection.findNeedForSockets(dpus.inspect())
                .map(sockets -> TransportSetup.of(chosen.options(), sockets))
                .orElse(chosen);
        if (!needed.provider().equals(chosen.provider())) {
            System.err.println("bluejay: changing to " + needed.describe());
        }
        return needed;
    }

    @Override
    public ProcessBuilder prepareServers(ServerSetup setup, String secret) {
        ServerScripts scripts = mpiruns.serverScripts();
        RemoteMpiruns.Command mpirun = mpiruns.servers();
        dpus.open();
        dpus.runEach(
                "write the servers' scripts",
                dpu -> scripts.of(dpu, mpirun, setup, secret).entrySet().stream()
                        .map(script -> dpus.write(script.getKey(), script.getValue()))
                        .collect(joining(" && ")));
        String script = scripts.folder().resolve(ServerScripts.MPIRUN).toString();
        return new ProcessBuilder(cluster.dpus().getFirst().shell(setup.peerTimeout(), script));
    }

    @Override
    public ProcessBuilder prepareProgram(Program program, Map<String, String> variables, List<String> addresses) {
        return prepareRanks(
                program,
                variables,
                addresses.isEmpty() ? Map.of() : chooseServers("BLUEJAY_SERVERS", findServerNumbers(), addresses::get));
    }

    @Override
    public boolean knowsServerNumbers() {
        return !cluster.dpuSoftware().choosesMapping();
    }

    @Override
    public ProcessBuilder prepareProgramBeforeServers(Program program, Map<String, String> variables) {
        Map<String, String> all = new HashMap<>(variables);
        all.putAll(Announcement.variables(mpiruns.folder(Role.HOSTS)));
        return prepareRanks(
                program, all, chooseServers(Announcement.NUMBERS_VARIABLE, usualServerNumbers(), Integer::toString));
    }

    @Override
    public boolean wantsServers() {
        return true;
    }

    @Override
    public void announce(List<String> addresses) {
        if (!findServerNumbers().equals(usualServerNumbers())) {
            throw new LaunchException(
                    "the servers' mpirun has not filled the DPUs in order; name its mapping, as in --dpu-mpirun-args='--map-by slot'");
        }
        hosts.runEach("tell the ranks of their servers", _ -> publish(Announcement.of(addresses)));
    }

    @Override
    public void announceNone(String cause) {
        hosts.tryEach(publish(Announcement.ofNone(cause)), ANSWER_TIMEOUT);
    }

    @Override
    public void abandonServers() {
        dpus.abandon();
    }

    /** The choices are shell commands, by host. */
    private ProcessBuilder prepareRanks(Program program, Map<String, String> variables, Map<String, String> choices) {
        Path folder = mpiruns.folder(Role.HOSTS);
        Path library = cluster.hostSoftware().installation().hostLibrary();
        RankScript script = program.script(() -> folder.resolve(library.getFileName()))
                .with(variables)
                .with("BLUEJAY_TALLY", resultsFolder().toString())
                .with(OpenMpi.sharedMemoryIn(folder));
        hosts.open();
        hosts.runEach(
                "write the ranks' script",
                host -> "mkdir " + COUNTS + " && ln -s " + Shell.quote(library.toString()) + " . && "
                        + hosts.write(
                                RankLauncher.SCRIPT,
                                launcher.script(choices.getOrDefault(host.login(), ""), script, resultsFolder())));

        ProcessBuilder command = launcher.command(script, folder);
        Environment.restoreLocale(command.environment());
        return command;
    }

    @Override
    public boolean hasRunningRanks(Mpirun program) {
        return hosts.haveProcesses(ANSWER_TIMEOUT);
    }

    @Override
    public Path resultsFolder() {
        return mpiruns.folder(Role.HOSTS).resolve(COUNTS);
    }

    /** A host that does not answer has only silent ranks. */
    @Override
    public List<String> readResults() {
        return hosts.tryEach(ResultFiles.command(COUNTS), ANSWER_TIMEOUT).stream()
                .flatMap(result -> ResultFiles.check(result.lines()).stream())
                .toList();
    }

    @Override
    public int ranks() {
        return launcher.countRanks(this::readResults);
    }

    private static String publish(String text) {
        return "printf %s " + Shell.quote(text) + " >" + Announcement.DRAFT + " && mv " + Announcement.DRAFT + " "
                + Announcement.FILE;
    }

    /** By DPU, the servers that have started there. */
    private List<List<Integer>> findServerNumbers() {
        return dpus.runEach("find a server", _ -> "sort -n " + ServerScripts.NUMBERS).stream()
                .map(lines -> lines.stream().map(Integer::valueOf).toList())
                .toList();
    }

    private List<List<Integer>> usualServerNumbers() {
        return IntStream.range(0, serverCount())
                .boxed()
                .gather(Gatherers.windowFixed(cluster.serversPerDpu()))
                .toList();
    }

    /**
     * By host, the commands that give each of its ranks one of its DPU's servers, in consecutive runs. The rank works
     * that out itself, since only its launcher knows how many a host gets.
     */
    private Map<String, String> chooseServers(
            String variable, List<List<Integer>> numbers, IntFunction<String> valueOf) {
        List<String> names = cluster.placement().dpus().stream().map(Dpu::name).toList();
        Map<String, String> choices = new HashMap<>();
        for (Placement.Node node : cluster.placement().nodes()) {
            List<String> servers = numbers.get(names.indexOf(node.dpu().name())).stream()
                    .map(valueOf::apply)
                    .toList();
            choices.put(node.host().name(), """
                set -- %s
                shift $((%s * $# / %s))
                export %s="$1"
                """.formatted(
                            Shell.quote(servers), launcher.localRank(), launcher.localSize(), variable));
        }
        return choices;
    }
}
