package dev.bluejay.cli.launch;

import dev.bluejay.cli.units.Link;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of a program with its servers. */
public final class Run {
    /** The status is the program's, unless only the servers failed. */
    public record Outcome(int status, Summary summary) {}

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
            Link link = cluster.link();
            Network network =
                    cleanup.start(() -> link == null ? new Loopback() : new Namespaces(cluster.nodes(), link, folder));
            Mpiruns mpiruns = new Mpiruns(cluster, network, folder);
            ProcessBuilder mpirun = mpiruns.prepare(Cluster.Side.HOSTS, program.mpirun(), program.script(folder));
            mpirun.environment().put("BLUEJAY_MODE", mode.name().toLowerCase(Locale.ROOT));
            mpirun.environment().put("BLUEJAY_TALLY", tallies.toString());
            if (mode == Mode.OFF) {
                return new Outcome(runProgram(cleanup, mpirun, output), Summary.read(tallies, cluster.ranks()));
            }
            String secret = newSecret();
            Servers servers = cleanup.start(() -> new Servers(mpiruns, cluster.nodes(), setup, secret));
            mpirun.environment().put("BLUEJAY_SECRET", secret);
            mpirun.environment()
                    .putIfAbsent(
                            "BLUEJAY_PEER_TIMEOUT",
                            Long.toString(setup.peerTimeout().toSeconds()));
            mpirun.environment().put("BLUEJAY_SERVERS", servers.awaitAddresses());
            int status = runProgram(cleanup, mpirun, output);
            int serversStatus = servers.stop();
            if (serversStatus != 0 && cleanup.isOpen()) {
                System.err.println("bluejay: the servers failed: their mpirun ended with status " + serversStatus);
            }
            return new Outcome(status != 0 ? status : serversStatus, Summary.read(tallies, cluster.ranks()));
        }
    }

    private static int runProgram(Cleanup cleanup, ProcessBuilder mpirun, @Nullable Consumer<String> output) {
        mpirun.inheritIO().redirectOutput(output == null ? Redirect.INHERIT : Redirect.PIPE);
        MpiJob job = cleanup.start(() -> new MpiJob(mpirun));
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
