package dev.bluejay.cli.site.remote;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Slots;
import dev.bluejay.cli.run.Servers;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The two mpirun commands of a run on real machines. That of the servers runs on the first DPU, since an mpirun works
 * only with daemons of its own version, and DPUs have their vendor's.
 *
 * @param runName tells this run's folders from those of others
 * @param writeFile puts a list of machines into a file here, for a launcher that wants one
 */
record RemoteMpiruns(RemoteCluster cluster, String runName, Function<String, Path> writeFile) {
    static final String RANK_SCRIPT = "rank.sh";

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

    Command program() {
        List<String> names = cluster.hosts().stream().map(RemoteMachine::login).toList();
        List<Slots> slots = cluster.placement().nodes().stream()
                .map(node -> new Slots(node.host().name(), node.slots()))
                .toList();
        Software software = cluster.hostSoftware();
        return new Command(
                software.dialect().variablesToReach(names, cluster.ssh(), folder(Role.HOSTS)),
                software.command(
                        cluster.ranks(),
                        slots,
                        writeFile,
                        List.of(),
                        folder(Role.HOSTS).resolve(RANK_SCRIPT)));
    }

    Command servers() {
        List<String> names = cluster.placement().dpus().stream().map(Dpu::name).toList();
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
        variables.putAll(Servers.MPI_VARIABLES);
        return new Command(variables, words(Role.SERVERS, cluster.dpuSoftware(), where));
    }

    private List<String> words(Role role, Software software, List<String> start) {
        String script = folder(role).resolve(RANK_SCRIPT).toString();
        return Shell.concat(start, software.mpirunArguments(), List.of("/bin/sh", script));
    }
}
