package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.mpi.OpenMpi;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Servers;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.Environment;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** The scripts in the DPUs' folder, which start the servers' mpirun, its daemons, and each server. */
record ServerScripts(RemoteCluster cluster, Path folder) {
    static final String MPIRUN = "mpirun.sh";

    /** The file to which each server adds its number. */
    static final String NUMBERS = "servers";

    private static final String SET_UP = "set-up.sh";
    private static final String AGENT = "agent.sh";

    /** By name, for one DPU. Only the first runs mpirun. */
    Map<String, String> of(RemoteMachine dpu, RemoteMpiruns.Command mpirun, ServerSetup setup, String secret) {
        Map<String, String> scripts = new TreeMap<>(
                Map.of(SET_UP, cluster.dpuSetup().commands(), RankLauncher.SCRIPT, server(dpu, setup, secret)));
        if (dpu.login().equals(cluster.placement().nodes().getFirst().dpu().login())) {
            scripts.put(AGENT, agent());
            scripts.put(MPIRUN, sourceSetUp() + "\n" + mpirun.script(dpu.mpirunWord()));
        }
        return scripts;
    }

    /** What has mpirun start its daemons through our agent, where a plain ssh would not do. */
    Map<String, String> agentVariables() {
        boolean bySsh = cluster.dpuAccess().findWayBetween(cluster.dpus()).isEmpty();
        return bySsh && cluster.dpuSetup().commands().isEmpty()
                ? Map.of()
                : OpenMpi.throughAgent(folder.resolve(AGENT), cluster.dpus().size());
    }

    /** mpirun calls it as it would ssh. The command goes in as input, past a login shell of any kind. */
    private String agent() {
        String way = cluster.dpuAccess()
                .findWayBetween(cluster.dpus())
                .orElse(Shell.quote(Ssh.DEFAULT.agent()) + " -T \"$machine\" /bin/sh");
        return """
                machine=$1
                shift
                printf '%%s\\n' %s "$*" | %s
                """.formatted(Shell.quote(sourceSetUp()), way);
    }

    private String sourceSetUp() {
        return ". " + Shell.quote(folder.resolve(SET_UP).toString());
    }

    private String server(RemoteMachine dpu, ServerSetup setup, String secret) {
        RankScript script = Servers.script(dpu.software().installation(), setup, dpu.addresses())
                .with("BLUEJAY_SECRET", secret)
                .with(OpenMpi.sharedMemoryIn(folder));
        return Environment.exportsForDpus(cluster.dpuSoftware())
                + cluster.dpuSetup().exports() + dpu.preamble()
                + "echo $OMPI_COMM_WORLD_RANK >>" + folder.resolve(NUMBERS) + "\n" + script.reportingText();
    }
}
