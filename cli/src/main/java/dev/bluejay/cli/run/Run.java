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
     * @param status the program's, unless that is 0 after a failure
     * @param failure names the first rank or server that was lost, or says that {@code always} was not obeyed
     */
    public record Outcome(int status, Summary summary, Optional<String> failure) {}

    private static final int SECRET_BYTES = 16;
    private static final String UNUSED =
            "the mode is always, but no rank used Bluejay: the program never started MPI, or has it linked statically";

    private Run() {}

    /**
     * Starts the servers, runs the program to its end, and stops them.
     *
     * @param output takes the program's output line by line; without it the program writes to the launcher's own
     */
    public static Outcome execute(
            Cluster cluster, ServerSetup setup, Mode mode, Program program, @Nullable Consumer<String> output) {
        try (Cleanup cleanup = new Cleanup()) {
            Site site = cluster.open(cleanup);
            Map<String, String> variables = new HashMap<>();
            variables.put("BLUEJAY_MODE", mode.label());
            variables.put("BLUEJAY_PEER_TIMEOUT", "" + setup.peerTimeout().toSeconds());
            cluster.hostSoftware().variablesSetByMpirun().forEach(variables::remove);
            if (mode == Mode.OFF) {
                int status = await(start(site.prepareProgram(program, variables, List.of()), cleanup, output), output);
                return new Outcome(status, site.summary(), Optional.empty());
            }
            String secret = newSecret();
            variables.put("BLUEJAY_SECRET", secret);
            RunFolder statusFolder = cleanup.start(RunFolder::create);
            ProcessBuilder mpirun = site.prepareServers(setup, secret);
            Servers servers = cleanup.start(() -> new Servers(mpirun, site, setup.peerTimeout()));
            Mpirun job = start(site.prepareProgram(program, variables, servers.awaitAddresses()), cleanup, output);
            new ProgramWatchdog(job, servers, site).start();
            cleanup.start(() -> StatusSocket.openIn(statusFolder.path(), servers::status));
            int status = await(job, output);
            servers.stop();
            setup.telemetry().writeTrace(servers.trace());
            Optional<String> loss = servers.describeFailure();
            Summary summary = site.summary();
            boolean unused = mode == Mode.ALWAYS && status == 0 && summary.silentRanks() == cluster.ranks();
            Optional<String> failure = loss.isEmpty() && unused ? Optional.of(UNUSED) : loss;
            return new Outcome(status == 0 && failure.isPresent() ? 1 : status, summary, failure);
        }
    }

    private static Mpirun start(ProcessBuilder mpirun, Cleanup cleanup, @Nullable Consumer<String> output) {
        mpirun.inheritIO().redirectOutput(output == null ? Redirect.INHERIT : Redirect.PIPE);
        return cleanup.start(() -> new Mpirun(mpirun));
    }

    private static int await(Mpirun program, @Nullable Consumer<String> output) {
        if (output != null) {
            program.readOutput(output);
        }
        return program.awaitExit();
    }

    private static String newSecret() {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }
}
