package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.shell.Shell;
import java.util.List;

/** Says what a run on real machines would do. */
public final class DryRun {
    private static final String RUN_NAME = "bluejay-RUN";

    private final RemoteCluster cluster;
    private final StringBuilder text = new StringBuilder();

    private DryRun(RemoteCluster cluster) {
        this.cluster = cluster;
    }

    public static String describe(RemoteCluster cluster, Mode mode, List<String> program) {
        DryRun dryRun = new DryRun(cluster);
        RemoteMpiruns mpiruns = new RemoteMpiruns(cluster, RUN_NAME);
        dryRun.addPlacement();
        if (mode != Mode.OFF) {
            RemoteMachine first = cluster.dpus().getFirst();
            dryRun.add("The servers, from " + first.login(), first.bluejay("serve"), mpiruns.servers());
        }
        dryRun.add("The program, from here", program, mpiruns.program());
        return dryRun.text.toString();
    }

    private void addPlacement() {
        text.append(cluster.describe() + "\n");
        boolean remapped = cluster.hostSoftware().choosesMapping();
        int first = 0;
        for (Placement.Node node : cluster.placement().nodes()) {
            Dpu dpu = node.dpu();
            String ranks = remapped
                    ? "any ranks"
                    : node.ranks() == 1 ? "rank " + first : "ranks " + first + "-" + (first + node.ranks() - 1);
            String addresses = dpu.addresses().isEmpty() ? "" : " at " + String.join(",", dpu.addresses());
            text.append("  " + ranks + ": host " + node.host().name() + ", DPU " + dpu.login() + addresses + "\n");
            first += node.ranks();
        }
        if (remapped) {
            text.append("mpirun has been told a mapping, so it decides which ranks each host gets.\n");
        }
    }

    private void add(String title, List<String> rank, RemoteMpiruns.Command command) {
        text.append("\n" + title + ", where " + RemoteMpiruns.RANK_SCRIPT + " runs " + Shell.quote(rank) + "\n");
        command.variables().forEach((name, value) -> text.append("  " + name + "=" + Shell.quote(value) + " \\\n"));
        text.append("  " + Shell.quote(command.words()) + "\n");
    }
}
