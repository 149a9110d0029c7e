package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.shell.Shell;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;

/** Says what a run on real machines would do. */
public final class DryRun {
    private DryRun() {}

    public static void print(RemoteCluster cluster, Mode mode, List<String> program, PrintStream out) {
        RemoteMpiruns mpiruns = new RemoteMpiruns(cluster, "bluejay-RUN", _ -> Path.of("MACHINES"));
        printPlacement(cluster, out);
        if (mode != Mode.OFF) {
            RemoteMachine first = cluster.dpus().getFirst();
            printMpirun("The servers, from " + first.login(), first.bluejay("serve"), mpiruns.servers(), out);
        }
        printMpirun("The program, from here", program, mpiruns.program(), out);
    }

    private static void printPlacement(RemoteCluster cluster, PrintStream out) {
        out.println(cluster.describe());
        boolean remapped = cluster.hostSoftware().choosesMapping();
        int first = 0;
        for (Placement.Node node : cluster.placement().nodes()) {
            Dpu dpu = node.dpu();
            String ranks = remapped
                    ? "any ranks"
                    : node.ranks() == 1 ? "rank " + first : "ranks " + first + "-" + (first + node.ranks() - 1);
            String addresses = dpu.addresses().isEmpty() ? "" : " at " + String.join(",", dpu.addresses());
            out.println("  " + ranks + ": host " + node.host().name() + ", DPU " + dpu.login() + addresses);
            first += node.ranks();
        }
        if (remapped) {
            out.println("mpirun has been told a mapping, so it decides which ranks each host gets.");
        }
    }

    private static void printMpirun(String title, List<String> rank, RemoteMpiruns.Command mpirun, PrintStream out) {
        out.println("\n" + title + ", where " + RankLauncher.SCRIPT + " runs " + Shell.quote(rank));
        mpirun.variables().forEach((name, value) -> out.println("  " + name + "=" + Shell.quote(value) + " \\"));
        out.println("  " + Shell.quote(mpirun.words()));
    }
}
