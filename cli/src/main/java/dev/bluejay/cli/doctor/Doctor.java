package dev.bluejay.cli.doctor;

import dev.bluejay.cli.doctor.Finding.Verdict;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.remote.CommandResult;
import dev.bluejay.cli.site.remote.RemoteCluster;
import dev.bluejay.cli.site.remote.RemoteMachine;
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
    /** With this option the command checks only its own machine, as one of this role. */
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
    public void examine(RemoteCluster cluster, Supplier<ServerSetup> settler) {
        ServerSetup setup;
        try {
            setup = settler.get();
        } catch (LaunchException e) {
            report(
                    cluster.describe(),
                    e.problems().stream()
                            .map(problem -> Finding.fail("machines", problem))
                            .toList());
            return;
        }
        reportMachines(cluster.runOn(cluster.hosts(), host -> command(host, setup, List.of()), TIMEOUT));
        reportMachines(cluster.runOn(cluster.dpus(), dpu -> command(dpu, setup, cluster.addressesOf(dpu)), TIMEOUT));
        transfer(cluster, () -> setup);
    }

    public void transfer(Cluster cluster, Supplier<ServerSetup> setup) {
        if (failures == 0) {
            report(cluster.describe(), List.of(TransferCheck.run(cluster, setup.get())));
        }
    }

    /** Says what it all comes to, and returns the exit status. */
    public int conclude() {
        String counts = "failures: " + failures + ", warnings: " + warnings;
        out.println((failures == 0 ? "Ready to offload" : "Not ready") + " (" + counts + ").");
        return failures == 0 ? 0 : 1;
    }

    private static List<String> command(RemoteMachine machine, ServerSetup setup, List<String> addresses) {
        List<String> command = new ArrayList<>(machine.bluejay("doctor", ROLE_OPTION + "=" + machine.role()));
        command.add("--mpirun=" + machine.software().mpirun());
        command.addAll(setup.options());
        addresses.forEach(address -> command.add(ADDRESS_OPTION + "=" + address));
        return command;
    }

    /** A role's first machine is shown in full, and the others only where something is amiss. */
    private void reportMachines(List<CommandResult> results) {
        List<Finding> first = findingsOf(results.getFirst());
        report(results.getFirst().machine().describe(), first);
        for (CommandResult result : results.subList(1, results.size())) {
            List<Finding> findings = new ArrayList<>(findingsOf(result));
            Optional<String> expected = mpiOf(first);
            Optional<String> found = mpiOf(findings);
            if (expected.isPresent() && found.isPresent() && !found.equals(expected)) {
                findings.add(Finding.fail(
                        MpiChecks.SUBJECT,
                        found.get() + ", but " + results.getFirst().machine().login() + " has " + expected.get()
                                + "; one job needs the same everywhere"));
            }
            findings.removeIf(finding -> finding.verdict() == Verdict.OK);
            report(result.machine().describe() + (findings.isEmpty() ? ": all is well" : ""), findings);
        }
    }

    private static List<Finding> findingsOf(CommandResult result) {
        List<Finding> findings = result.lines().stream()
                .flatMap(line -> Finding.parse(line).stream())
                .toList();
        return findings.isEmpty()
                ? List.of(Finding.fail("machines", result.describeFailure("run bluejay doctor")))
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
