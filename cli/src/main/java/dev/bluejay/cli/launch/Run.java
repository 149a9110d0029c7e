package dev.bluejay.cli.launch;

import dev.bluejay.cli.units.Link;
import dev.bluejay.cli.view.StatusSocket;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a program with its servers. */
public final class Run {
    /**
     * How a run ended.
     *
     * @param status the program's, unless that is 0 after a failure
     * @param failure names the first rank or server that was lost
     */
    public record Outcome(int status, Summary summary, Optional<String> failure) {}

    /** For a program whose servers have failed to see its errors, and to say what it has to. */
    private static final Duration LAST_WORDS = Duration.ofSeconds(5);

    private static final int SECRET_BYTES = 16;

    private Run() {}

    /**
     * Starts the servers, runs the program to its end, and stops them.
     *
     * @param output takes the program's output line by line; without it the program writes to the launcher's own
     */
    public static Outcome execute(
            Cluster cluster, ServerSetup setup, Mode mode, Program program, @Nullable Consumer<String> output) {
        try (Cleanup cleanup = new Cleanup()) {
            RunFolder folder = cleanup.start(RunFolder::new);
            Path tallies = folder.subfolder("tally");
            Supplier<Summary> summary = () -> Summary.read(tallies, cluster.ranks());
            Link link = cluster.link();
            Network network = cleanup.start(() ->
                    link == null ? new Loopback() : new Namespaces(cluster.nodes(), link, cluster.hostLinks(), folder));
            Mpiruns mpiruns = new Mpiruns(cluster, network, folder);
            ProcessBuilder mpirun = mpiruns.prepare(Cluster.Side.HOSTS, program.mpirun(), program.script(folder));
            mpirun.environment().put("BLUEJAY_MODE", mode.name().toLowerCase(Locale.ROOT));
            mpirun.environment().put("BLUEJAY_TALLY", tallies.toString());
            if (mode == Mode.OFF) {
                int status = await(startProgram(cleanup, mpirun, output), output);
                return new Outcome(status, summary.get(), Optional.empty());
            }
            String secret = newSecret();
            Servers servers = cleanup.start(() -> new Servers(mpiruns, cluster.nodes(), setup, secret));
            mpirun.environment().put("BLUEJAY_SECRET", secret);
            mpirun.environment()
                    .putIfAbsent(
                            "BLUEJAY_PEER_TIMEOUT",
                            Long.toString(setup.peerTimeout().toSeconds()));
            mpirun.environment().put("BLUEJAY_SERVERS", servers.awaitAddresses());
            MpiJob job = startProgram(cleanup, mpirun, output);
            Thread.ofPlatform().daemon().name("watch").start(() -> endIfStranded(job, servers, summary));
            RunFolder statusFolder = cleanup.start(RunFolder::new);
            cleanup.start(() -> StatusSocket.openIn(statusFolder.path(), servers::survey));
            int status = await(job, output);
            servers.stop();
            setup.view().writeTrace(servers.trace());
            Optional<String> failure = servers.describeFailure();
            return new Outcome(status == 0 && failure.isPresent() ? 1 : status, summary.get(), failure);
        }
    }

    private static MpiJob startProgram(Cleanup cleanup, ProcessBuilder mpirun, @Nullable Consumer<String> output) {
        mpirun.inheritIO().redirectOutput(output == null ? Redirect.INHERIT : Redirect.PIPE);
        return cleanup.start(() -> new MpiJob(mpirun));
    }

    private static int await(MpiJob program, @Nullable Consumer<String> output) {
        if (output != null) {
            program.readOutput(output);
        }
        return program.awaitExit();
    }

    /** A rank leaves its counts as it finalizes Bluejay. Once all have, the program needs no servers. */
    private static void endIfStranded(MpiJob program, Servers servers, Supplier<Summary> summary) {
        if (servers.awaitFailure()
                && !program.endsWithin(LAST_WORDS)
                && summary.get().silentRanks() > 0) {
            System.err.println("bluejay: ending the program, since its servers have failed");
            program.close();
        }
    }

    private static String newSecret() {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }
}
