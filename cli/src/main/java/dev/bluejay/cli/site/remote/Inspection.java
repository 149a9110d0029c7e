package dev.bluejay.cli.site.remote;

import static dev.bluejay.cli.units.Plural.count;

import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.shell.CommandResult;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Parallel;
import dev.bluejay.cli.shell.RemoteShell;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/** A look at a machine before anything starts on it: the lines that state facts, and then Bluejay's version. */
record Inspection(RemoteMachine machine, CommandResult result) {
    /** Generous, since JVMs under emulation take many seconds. */
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private static final int MOST_NAMED = 8;

    /** A shell's status for a command that is not there. */
    private static final int NOT_FOUND = 127;

    /** In a login of its own. */
    static Inspection of(RemoteMachine machine) {
        return new Inspection(machine, machine.run(script(machine), TIMEOUT));
    }

    /** In a shell that has further uses. */
    static Inspection through(RemoteShell shell, RemoteMachine machine) {
        return new Inspection(machine, machine.runIn(shell, script(machine), TIMEOUT));
    }

    /** Refuses, by name, machines that cannot be reached or do not have this version. */
    static List<Inspection> requireAll(List<RemoteMachine> machines, Function<RemoteMachine, Inspection> inspect) {
        List<Inspection> all = Parallel.map(machines, inspect);
        List<String> problems = new ArrayList<>();
        all.forEach(inspection -> inspection.problem().ifPresent(problems::add));
        findOtherUser(all).ifPresent(problems::add);
        if (problems.size() > MOST_NAMED) {
            String rest = "and so on, for " + count(problems.size() - MOST_NAMED, "more machine");
            problems.subList(MOST_NAMED, problems.size()).clear();
            problems.add(rest);
        }
        if (!problems.isEmpty()) {
            throw new LaunchException(problems);
        }
        return all;
    }

    /** The choice to which a machine with no RDMA forces all. */
    static Optional<TransportChoice> findNeedForSockets(List<Inspection> all) {
        return all.stream()
                .filter(inspection -> inspection.fact("rdma").isEmpty())
                .findFirst()
                .map(inspection ->
                        TransportChoice.overSockets(inspection.machine.login() + " has no active RDMA port"));
    }

    private static String script(RemoteMachine machine) {
        return "grep -qs ': ACTIVE' /sys/class/infiniband/*/ports/*/state && echo fact:rdma\n"
                + "command -v " + machine.mpirunWord() + " >/dev/null && echo fact:mpirun\n"
                + "[ -x "
                + Shell.quote(machine.software().installation().bench().toString()) + " ] && echo fact:bench\n"
                + "echo \"fact:user $(id -un)\"\n"
                + Shell.quote(machine.bluejay("--version"));
    }

    private Optional<String> fact(String name) {
        return result.lines().stream()
                .filter(line -> line.startsWith("fact:" + name))
                .findFirst();
    }

    private String user() {
        return fact("user").orElse("").replace("fact:user", "logged in as");
    }

    /** The first DPU's mpirun logs in to the others as its own user. */
    private static Optional<String> findOtherUser(List<Inspection> all) {
        List<Inspection> reached = all.stream()
                .filter(each -> each.machine.role() == Role.SERVERS && each.result.succeeded())
                .toList();
        return reached.stream()
                .filter(dpu -> !dpu.user().equals(reached.getFirst().user()))
                .findFirst()
                .map(dpu -> dpu.machine.describe() + " is " + dpu.user() + ", but "
                        + reached.getFirst().machine.describe() + " is "
                        + reached.getFirst().user() + "; the servers run as one user");
    }

    private Optional<String> problem() {
        boolean isDpu = machine.role() == Role.SERVERS;
        Path home = machine.software().installation().home();
        List<String> said = result.lines().stream()
                .filter(line -> !line.startsWith("fact:"))
                .toList();
        if (!result.succeeded()) {
            String remedy = "; if it is installed elsewhere, give " + (isDpu ? "--dpu-prefix" : "--prefix");
            if (result.status().equals(OptionalInt.of(NOT_FOUND))
                    && fact("bench").isEmpty()
                    && fact("user").isPresent()) {
                return Optional.of(machine.describe() + " has no Bluejay in " + home + remedy);
            }
            return Optional.of(
                    new CommandResult(result.status(), said).describeFailure("run Bluejay", machine.describe())
                            + (result.status().isPresent() && fact("user").isPresent() ? remedy : ""));
        }
        if (!said.contains(Installation.version())) {
            String theirs = said.stream()
                    .filter(line -> line.matches("bluejay [ -~]+"))
                    .findFirst()
                    .orElse("no Bluejay");
            return Optional.of(machine.describe() + " has " + theirs + " in " + home + ", but this is "
                    + Installation.version() + "; install the same everywhere");
        }
        if (fact("bench").isEmpty()) {
            return Optional.of(machine.describe() + " has only links to Bluejay in " + home
                    + "; give the folder that holds libexec, which after scripts/install is PREFIX/lib/bluejay");
        }
        if (isDpu && fact("mpirun").isEmpty()) {
            return Optional.of(
                    machine.describe() + " has no " + machine.software().mpirun()
                            + " for a command that comes from afar; give its path with --dpu-mpirun, or a script that"
                            + " sets it up with --dpu-setup");
        }
        return Optional.empty();
    }
}
