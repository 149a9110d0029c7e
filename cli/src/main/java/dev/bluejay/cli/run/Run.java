package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.Mpirun;
import dev.bluejay.cli.status.StatusSocket;
import java.lang.ProcessBuilder.Redirect;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of a program with its servers. */
public final class Run {
    /**
     * How a run ended.
     *
     * @param status the program's, unless that is 0 after a failure of servers that it needs
     * @param failure names the first rank or server that was lost, or says that {@code always} was not obeyed
     * @param fellBack whether the host's MPI took over from servers that failed, of which the user has been warned
     */
    public record Outcome(int status, Summary summary, Optional<String> failure, boolean fellBack) {}

    /** How a run under {@code profile} ended, with the lines of all files that its ranks left. */
    public record Profiled(int status, List<String> lines) {}

    private static final String THRESHOLD = "BLUEJAY_THRESHOLD";
    private static final int SECRET_BYTES = 16;
    private static final String UNUSED =
            "the mode is always, but no rank used Bluejay: the program never started MPI, or has it linked statically";

    private final Site site;
    private final Cleanup cleanup;
    private final Program program;
    private final @Nullable Consumer<String> output;
    private final Map<String, String> variables = new HashMap<>();

    private Run(Site site, Cleanup cleanup, Program program, @Nullable Consumer<String> output) {
        this.site = site;
        this.cleanup = cleanup;
        this.program = program;
        this.output = output;
    }

    /** If not, they start beside the program, and nothing that happens to them or their machines fails the run. */
    public static boolean needsServers(Mode mode, Program program) {
        return mode == Mode.ALWAYS || (mode == Mode.AUTO && !program.canDoWithoutServers());
    }

    /**
     * Runs the program to its end, with servers unless the mode is off.
     *
     * @param output takes the program's output line by line; without it the program writes to the launcher's own
     */
    public static Outcome execute(
            Cluster cluster, ServerSetup setup, Mode mode, Program program, @Nullable Consumer<String> output) {
        try (Cleanup cleanup = new Cleanup()) {
            Run run = new Run(cluster.open(cleanup), cleanup, program, output);
            run.variables.put("BLUEJAY_MODE", mode.label());
            run.variables.put("BLUEJAY_PEER_TIMEOUT", "" + setup.peerTimeout().toSeconds());
            cluster.hostSoftware().variablesSetByMpirun().forEach(run.variables::remove);
            if (mode == Mode.OFF) {
                return new Outcome(run.withNoServers(), run.site.summary(), Optional.empty(), false);
            }
            String secret = newSecret();
            run.variables.put("BLUEJAY_SECRET", secret);
            if (!needsServers(mode, program)) {
                return run.withOptionalServers(setup, secret);
            }
            Outcome outcome = run.withServers(setup, secret);
            boolean unused = outcome.status() == 0 && outcome.summary().silentRanks() == run.site.ranks();
            return mode == Mode.ALWAYS && unused
                    ? new Outcome(1, outcome.summary(), Optional.of(UNUSED), false)
                    : outcome;
        }
    }

    /** Runs the program with no servers, and has each rank measure its calls. The output is as for {@link #execute}. */
    public static Profiled profile(Cluster cluster, Program program, @Nullable Consumer<String> output) {
        try (Cleanup cleanup = new Cleanup()) {
            Site site = cluster.open(cleanup);
            Run run = new Run(site, cleanup, program, output);
            run.variables.put("BLUEJAY_PROFILE", site.resultsFolder().toString());
            return new Profiled(run.withNoServers(), site.readResults());
        }
    }

    private int withNoServers() {
        return await(start(site.prepareProgram(program, variables, List.of())));
    }

    private Outcome withServers(ServerSetup setup, String secret) {
        RunFolder statusFolder = cleanup.start(RunFolder::create);
        ProcessBuilder mpirun = site.prepareServers(setup, secret);
        Servers servers = cleanup.start(() -> new Servers(mpirun, site, setup.peerTimeout(), false));
        Mpirun job = start(site.prepareProgram(program, variables, servers.awaitAddresses()));
        new ProgramWatchdog(job, servers, site).start();
        cleanup.start(() -> StatusSocket.openIn(statusFolder.path(), servers::status));
        int status = await(job);
        servers.stopWithin(Servers.STOP_TIMEOUT);
        setup.telemetry().writeTrace(servers.trace());
        Optional<String> loss = servers.describeFailure();
        return new Outcome(status == 0 && loss.isPresent() ? 1 : status, site.summary(), loss, false);
    }

    private Outcome withOptionalServers(ServerSetup setup, String secret) {
        OptionalServers servers = new OptionalServers(site, setup, secret, cleanup);
        // With a threshold, MPI_Init would wait for them anyway.
        boolean hasThreshold = !program.ranks()
                .variables()
                .getOrDefault(THRESHOLD, System.getenv().getOrDefault(THRESHOLD, ""))
                .isEmpty();
        Mpirun job;
        if (hasThreshold || setup.isObserved() || !program.canStartBeforeServers() || !site.knowsServerNumbers()) {
            job = start(prepareProgramAfter(servers));
        } else {
            job = start(site.prepareProgramBeforeServers(program, variables));
            servers.startBeside();
        }
        int status = await(job);
        Summary summary = site.summary();
        Optional<String> loss = servers.finish(status, summary);
        return new Outcome(status, summary, loss, servers.hasWarned());
    }

    private ProcessBuilder prepareProgramAfter(OptionalServers servers) {
        List<String> addresses = servers.startFirst();
        if (!addresses.isEmpty()) {
            return site.prepareProgram(program, variables, addresses);
        }
        // Ranks that have a threshold would repeat the warning.
        variables.put(THRESHOLD, "");
        ProcessBuilder mpirun = site.prepareProgramBeforeServers(program, variables);
        site.announceNone("the servers did not start");
        return mpirun;
    }

    private Mpirun start(ProcessBuilder mpirun) {
        mpirun.inheritIO().redirectOutput(output == null ? Redirect.INHERIT : Redirect.PIPE);
        return cleanup.start(() -> new Mpirun(mpirun));
    }

    private int await(Mpirun job) {
        if (output != null) {
            job.readOutput(output);
        }
        return job.awaitExit();
    }

    private static String newSecret() {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }
}
