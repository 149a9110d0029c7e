package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.Role;
import dev.bluejay.cli.units.Plural;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A look at a run's machines before anything starts on them. */
public final class Inspection {
    /** Generous, since JVMs under emulation take many seconds. */
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private static final int MOST_NAMED = 8;
    private static final String HAS_RDMA = "has RDMA";
    private static final String HAS_MPIRUN = "has mpirun";
    private static final String HAS_HELPERS = "has helpers";
    private static final String LOGGED_IN = "logged in as ";

    private static final String SCRIPT = """
            grep -qs ': ACTIVE' /sys/class/infiniband/*/ports/*/state && echo "$1"
            command -v "$3" >/dev/null && echo "$2"
            [ -x "$5" ] && echo "$4"
            echo "$6$(id -un)"
            shift 6
            exec "$@"
            """;

    private final List<CommandResult> results;

    private Inspection(List<CommandResult> results) {
        this.results = results;
    }

    /** Refuses, by name, machines that cannot be reached or do not have this version. */
    public static Inspection of(RemoteCluster cluster, Mode mode) {
        List<RemoteMachine> machines = mode == Mode.OFF ? cluster.hosts() : cluster.machines();
        List<CommandResult> results = cluster.runOn(machines, Inspection::command, TIMEOUT);
        List<String> problems = Stream.concat(
                        results.stream().flatMap(result -> problem(result).stream()), findOtherUser(results).stream())
                .toList();
        if (problems.size() > MOST_NAMED) {
            String rest = "and so on, for " + Plural.count(problems.size() - MOST_NAMED, "more machine");
            problems = Stream.concat(problems.stream().limit(MOST_NAMED), Stream.of(rest))
                    .toList();
        }
        if (!problems.isEmpty()) {
            throw new LaunchException(problems);
        }
        return new Inspection(results);
    }

    /** The launcher's own machine says nothing, as it may be a login node. */
    public TransportChoice transport() {
        return results.stream()
                .filter(result -> !result.lines().contains(HAS_RDMA))
                .findFirst()
                .map(result -> TransportChoice.overSockets(result.machine().login() + " has no active RDMA port"))
                .orElse(TransportChoice.overRdma("every machine has an active RDMA port"));
    }

    private static List<String> command(RemoteMachine machine) {
        Stream<String> start = Stream.of(
                "/bin/sh",
                "-c",
                SCRIPT,
                "sh",
                HAS_RDMA,
                HAS_MPIRUN,
                machine.software().mpirun(),
                HAS_HELPERS,
                machine.software().installation().helper("bluejay-bench").toString(),
                LOGGED_IN);
        return Stream.concat(start, machine.bluejay("--version").stream()).toList();
    }

    /** The first DPU's mpirun logs in to the others as its own user. */
    private static Optional<String> findOtherUser(List<CommandResult> results) {
        List<CommandResult> dpus = results.stream()
                .filter(result -> result.machine().role() == Role.SERVERS && result.succeeded())
                .toList();
        return dpus.stream()
                .filter(result -> !userOf(result).equals(userOf(dpus.getFirst())))
                .findFirst()
                .map(result -> result.machine().describe() + " is " + userOf(result) + ", but "
                        + dpus.getFirst().machine().describe() + " is " + userOf(dpus.getFirst())
                        + "; the servers run as one user");
    }

    private static String userOf(CommandResult result) {
        return result.lines().stream()
                .filter(line -> line.startsWith(LOGGED_IN))
                .findFirst()
                .orElse("");
    }

    private static Optional<String> problem(CommandResult result) {
        RemoteMachine machine = result.machine();
        boolean isDpu = machine.role() == Role.SERVERS;
        List<String> said = result.lines().stream()
                .filter(line ->
                        !List.of(HAS_RDMA, HAS_MPIRUN, HAS_HELPERS).contains(line) && !line.startsWith(LOGGED_IN))
                .toList();
        if (!result.succeeded()) {
            String remedy = "; if it is installed elsewhere, give " + (isDpu ? "--dpu-prefix" : "--prefix");
            return Optional.of(new CommandResult(machine, result.status(), said).describeFailure("run Bluejay")
                    + (result.status().isPresent() ? remedy : ""));
        }
        if (!said.contains(Installation.version())) {
            String theirs = said.stream()
                    .filter(line -> line.matches("bluejay [ -~]+"))
                    .findFirst()
                    .orElse("no Bluejay");
            return Optional.of(machine.describe() + " has " + theirs + " in "
                    + machine.software().installation().home() + ", but this is " + Installation.version()
                    + "; install the same everywhere");
        }
        if (!result.lines().contains(HAS_HELPERS)) {
            return Optional.of(machine.describe() + " has only links to Bluejay in "
                    + machine.software().installation().home()
                    + "; give the folder that holds libexec, which after scripts/install is PREFIX/lib/bluejay");
        }
        if (isDpu && !result.lines().contains(HAS_MPIRUN)) {
            return Optional.of(
                    machine.describe() + " has no " + machine.software().mpirun()
                            + " for a command that comes through ssh; give its path with --dpu-mpirun");
        }
        return Optional.empty();
    }
}
