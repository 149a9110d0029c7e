package dev.bluejay.cli.site.remote;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Slots;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.run.Servers;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.Environment;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The two mpirun commands of a run on real machines. That of the servers runs on the first DPU, since an mpirun works
 * only with daemons of its own version, and DPUs have their vendor's.
 *
 * @param runName tells this run's folders from those of others
 * @param writeFile puts a list of machines into a file here, for a launcher that wants one
 */
record RemoteMpiruns(RemoteCluster cluster, String runName, Function<String, Path> writeFile) implements RankLauncher {
    /** The variables are defaults, which the user's own override. */
    record Command(Map<String, String> variables, List<String> words) {
        /** The program is a word for the shell to expand, in place of the first. */
        String script(String program) {
            return variables.entrySet().stream()
                    .map(variable -> Shell.exportDefault(variable.getKey(), variable.getValue()))
                    .collect(joining(
                            "", "", "exec " + program + " " + Shell.quote(words.subList(1, words.size())) + "\n"));
        }
    }

    /** On each host, or on each DPU. Open MPI's shared memory lies here, so it should not be on a disk. */
    Path folder(Role role) {
        return Path.of("/dev/shm", runName + "-" + role.name().toLowerCase(Locale.ROOT));
    }

    @Override
    public String localRank() {
        return cluster.hostSoftware().dialect().localRankVariable();
    }

    @Override
    public String localSize() {
        return cluster.hostSoftware().dialect().localSizeVariable();
    }

    @Override
    public String script(String chooseServer, RankScript ranks, Path results) {
        Software software = cluster.hostSoftware();
        return Environment.exportsForHosts(software)
                + chooseServer
                + Environment.withOddNames(ranks, software).text();
    }

    @Override
    public ProcessBuilder command(RankScript ranks, Path folder) {
        Command command = program();
        ProcessBuilder mpirun = new ProcessBuilder(command.words());
        cluster.hostAccess().adjust(mpirun.environment());
        command.variables().forEach(mpirun.environment()::putIfAbsent);
        return mpirun;
    }

    @Override
    public int countRanks(Supplier<List<String>> results) {
        return cluster.ranks();
    }

    Command program() {
        Access access = cluster.hostAccess();
        List<String> names = cluster.hosts().stream()
                .map(host -> access.nameOf(host.login()))
                .toList();
        List<Slots> slots = cluster.placement().nodes().stream()
                .map(node -> new Slots(access.nameOf(node.host().name()), node.slots()))
                .toList();
        Software software = cluster.hostSoftware();
        return new Command(
                access.variablesToReach(software.dialect(), names, folder(Role.HOSTS)),
                software.command(
                        cluster.ranks(),
                        slots,
                        writeFile,
                        List.of(),
                        folder(Role.HOSTS).resolve(SCRIPT)));
    }

    Command servers() {
        List<String> names = cluster.placement().dpus().stream()
                .map(dpu -> cluster.dpuAccess().nameOf(dpu.name()))
                .toList();
        List<Slots> slots = names.stream()
                .map(name -> new Slots(name, cluster.serversPerDpu()))
                .toList();
        List<String> where = new ArrayList<>(List.of(cluster.dpuSoftware().mpirun()));
        where.addAll(Dialect.OPEN_MPI.place(cluster.serverCount(), slots, writeFile));
        if (!cluster.dpuSoftware().hasOption("bind-to")) {
            // The JVM's own threads would compete with the engine for one core.
            where.addAll(List.of("--bind-to", "none"));
        }
        Map<String, String> variables =
                new TreeMap<>(Dialect.OPEN_MPI.variablesToReach(names, Ssh.DEFAULT, folder(Role.SERVERS)));
        variables.putAll(serverScripts().agentVariables());
        variables.putAll(Servers.MPI_VARIABLES);
        return new Command(variables, words(Role.SERVERS, cluster.dpuSoftware(), where));
    }

    ServerScripts serverScripts() {
        return new ServerScripts(cluster, folder(Role.SERVERS));
    }

    private List<String> words(Role role, Software software, List<String> start) {
        String script = folder(role).resolve(SCRIPT).toString();
        return Shell.concat(start, software.mpirunArguments(), List.of("/bin/sh", script));
    }
}
