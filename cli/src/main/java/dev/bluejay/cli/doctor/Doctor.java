package dev.bluejay.cli.doctor;

import dev.bluejay.cli.doctor.Finding.Verdict;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.shell.CommandResult;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Parallel;
import dev.bluejay.cli.shell.Programs;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.remote.RemoteCluster;
import dev.bluejay.cli.site.remote.RemoteMachine;
import dev.bluejay.cli.site.slurm.SlurmAccess;
import dev.bluejay.cli.site.slurm.Srun;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Makes the checks in order, and reports each as it goes. What is bound to fail after an earlier failure is left out.
 */
public final class Doctor {
    /** With this option the command checks only its own machine, as one of the HOSTS or SERVERS. */
    public static final String ROLE_OPTION = "--as";

    /** Where the dpufile has that machine listen. */
    public static final String ADDRESS_OPTION = "--address";

    /** Generous, since JVMs under emulation take many seconds. */
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final PrintStream out;
    private int failures;
    private int warnings;

    public Doctor(PrintStream out) {
        this.out = out;
    }

    public void report(String title, List<Finding> findings) {
        out.println(title);
        for (Finding finding : findings) {
            out.println(finding);
            failures += finding.verdict() == Verdict.FAIL ? 1 : 0;
            warnings += finding.verdict() == Verdict.WARN ? 1 : 0;
        }
    }

    /** Settling the set-up is what first contacts the machines, and compares their versions. */
    public void checkMachines(RemoteCluster cluster, Supplier<ServerSetup> chooseSetup) {
        if (!(cluster.hostAccess() instanceof SlurmAccess)
                && Programs.find(Srun.COMMAND).isPresent()) {
            String text = "they are asked through ssh, which they may refuse, and a job may get other limits; run this"
                    + " in salloc, with no --hostfile";
            report("the way to the hosts", List.of(Finding.warn("Slurm", text)));
        }
        ServerSetup setup;
        try {
            setup = chooseSetup.get();
        } catch (LaunchException e) {
            report(
                    cluster.describe(),
                    e.problems().stream()
                            .map(problem -> Finding.fail("machines", problem))
                            .toList());
            return;
        }
        compare(cluster.hosts(), setup);
        compare(cluster.dpus(), setup);
        checkTransfer(cluster, () -> setup);
    }

    public void warnOfUncheckedAllocation() {
        String text = "its hosts are not checked; name their DPUs with --dpufile or --dpu-pattern";
        report("the allocation", List.of(Finding.warn("Slurm", text)));
    }

    public void checkTransfer(Cluster cluster, Supplier<ServerSetup> setup) {
        if (failures == 0) {
            report(cluster.describe(), TransferCheck.run(cluster, setup.get()));
        }
    }

    /** Says what it all comes to, and returns the exit status. */
    public int conclude() {
        String counts = "failures: " + failures + ", warnings: " + warnings;
        out.println((failures == 0 ? "Ready to offload" : "Not ready") + " (" + counts + ").");
        return failures == 0 ? 0 : 1;
    }

    /** The first machine is shown in full, and the others only where something is amiss. */
    private void compare(List<RemoteMachine> machines, ServerSetup setup) {
        List<List<Finding>> all = Parallel.map(machines, machine -> ask(machine, setup));
        report(machines.getFirst().describe(), all.getFirst());
        Optional<String> expected = mpiOf(all.getFirst());
        for (int i = 1; i < machines.size(); i++) {
            List<Finding> findings = new ArrayList<>(all.get(i));
            Optional<String> found = mpiOf(findings);
            if (expected.isPresent() && found.isPresent() && !found.equals(expected)) {
                findings.add(Finding.fail(
                        MpiChecks.SUBJECT,
                        found.get() + ", but " + machines.getFirst().login() + " has " + expected.get()
                                + "; one job needs the same everywhere"));
            }
            findings.removeIf(finding -> finding.verdict() == Verdict.OK);
            report(
                    machines.get(i).describe() + (findings.isEmpty() ? ": all is well" : ": all is well, except"),
                    findings);
        }
    }

    /** Has the machine's own Bluejay check it. */
    private static List<Finding> ask(RemoteMachine machine, ServerSetup setup) {
        List<String> command = Shell.concat(
                machine.bluejay("doctor", ROLE_OPTION + "=" + machine.role()),
                setup.options(),
                machine.addresses().stream()
                        .map(address -> ADDRESS_OPTION + "=" + address)
                        .toList());
        CommandResult result = machine.run(Shell.quote(command) + " --mpirun=" + machine.mpirunWord(), TIMEOUT);
        List<Finding> findings = result.lines().stream()
                .flatMap(line -> Finding.parse(line).stream())
                .toList();
        return findings.isEmpty()
                ? List.of(Finding.fail("machines", result.describeFailure("run bluejay doctor", machine.describe())))
                : findings;
    }

    private static Optional<String> mpiOf(List<Finding> findings) {
        return findings.stream()
                .filter(finding ->
                        finding.verdict() == Verdict.OK && finding.subject().equals(MpiChecks.SUBJECT))
                .map(Finding::text)
                .findFirst();
    }
}
