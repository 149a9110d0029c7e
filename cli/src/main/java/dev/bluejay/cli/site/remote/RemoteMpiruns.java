package dev.bluejay.cli.site.remote;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.hostfile.MachineName;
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

/**
 * The two mpirun commands of a run on real machines. That of the servers runs on the first DPU, since an mpirun works
 * only with daemons of its own version, and DPUs have their vendor's.
 *
 * @param runName tells this run's folders from those of others
 */
record RemoteMpiruns(RemoteCluster cluster, String runName) {
    static final String RANK_SCRIPT = "rank.sh";

    /** The variables are defaults, which the user's own override. */
    record Command(Map<String, String> variables, List<String> words) {
        String script() {
            return variables.entrySet().stream()
                    .map(variable -> Shell.exportDefault(variable.getKey(), variable.getValue()))
                    .collect(joining("", "", "exec " + Shell.quote(words) + "\n"));
        }
    }

    /** On each host, or on each DPU. Open MPI's shared memory lies here, so it should not be on a disk. */
    Path folder(Role role) {
        return Path.of("/dev/shm", runName + "-" + role.name().toLowerCase(Locale.ROOT));
    }

    Command program() {
        List<String> names = cluster.hosts().stream().map(RemoteMachine::login).toList();
        String slots = cluster.placement().nodes().stream()
                .map(node -> node.host().name() + ":" + node.slots())
                .collect(joining(","));
        return new Command(
                variables(cluster.ssh(), names, folder(Role.HOSTS)),
                words(Role.HOSTS, cluster.hostSoftware(), List.of("-n", "" + cluster.ranks(), "--host", slots)));
    }

    Command servers() {
        List<String> names = cluster.placement().dpus().stream().map(Dpu::name).toList();
        String slots =
                names.stream().map(name -> name + ":" + cluster.serversPerDpu()).collect(joining(","));
        List<String> where = new ArrayList<>(List.of("-n", "" + cluster.serverCount(), "--host", slots));
        if (!cluster.dpuSoftware().hasOption("bind-to")) {
            // The JVM's own threads would compete with the engine for one core.
            where.addAll(List.of("--bind-to", "none"));
        }
        Map<String, String> variables = variables(Ssh.DEFAULT, names, folder(Role.SERVERS));
        variables.putAll(Servers.MPI_VARIABLES);
        return new Command(variables, words(Role.SERVERS, cluster.dpuSoftware(), where));
    }

    private List<String> words(Role role, Software software, List<String> where) {
        String script = folder(role).resolve(RANK_SCRIPT).toString();
        return Shell.concat(List.of(software.mpirun()), where, software.mpirunArguments(), List.of("/bin/sh", script));
    }

    /** Open MPI 5 has other names for these than 4, and each ignores those of the other. */
    private static Map<String, String> variables(Ssh ssh, List<String> names, Path folder) {
        Map<String, String> runtime = new TreeMap<>(Map.of(
                "plm_rsh_agent", ssh.agent(),
                // Only the machine of mpirun then needs to reach the others.
                "plm_rsh_no_tree_spawn", "1",
                "orte_tmpdir_base", folder.toString()));
        if (names.stream().anyMatch(name -> !MachineName.shortOf(name).equals(name))) {
            runtime.put("orte_keep_fqdn_hostnames", "1");
        }
        Map<String, String> variables = new TreeMap<>(Environment.ALLOW_ROOT);
        runtime.forEach((name, value) -> {
            variables.put("OMPI_MCA_" + name, value);
            variables.put("PRTE_MCA_" + name.replace("orte_", "prte_").replace("_rsh_", "_ssh_"), value);
        });
        return variables;
    }
}
