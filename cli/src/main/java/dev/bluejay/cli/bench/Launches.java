package dev.bluejay.cli.bench;

import dev.bluejay.cli.mpi.LibraryVersion;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Run;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Summary;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.units.ByteSize;
import java.util.List;
import java.util.function.Consumer;

/** Runs ranks that measure, with their MPI at its best. */
final class Launches {
    static final String WARM_UP = "warm-up ";
    static final int EAGER_BYTES = 260 << 10;

    private final Cluster cluster;
    private String mpi;

    Launches(Cluster cluster) {
        this.cluster = cluster;
        mpi = cluster.hostSoftware().dialect().family();
    }

    static void checkSizes(List<Long> blockSizes, int blocksPerBuffer) {
        for (long blockBytes : blockSizes) {
            if (blockBytes < 1 || blockBytes > Integer.MAX_VALUE / blocksPerBuffer) {
                throw new LaunchException("cannot measure blocks of " + ByteSize.format(blockBytes)
                        + ": a rank's buffer must hold from 1 byte to under 2 GiB");
            }
        }
    }

    /** The name of the hosts' MPI. */
    String mpi() {
        return mpi;
    }

    String clock() {
        return cluster.isEmulated() ? Timing.SHARED_CLOCK : "own-clocks";
    }

    /** A run that has lost a server fails, even where {@code auto} went on without it. */
    Summary execute(Program ranks, int socketsPerPeer, ServerSetup setup, Mode mode, Consumer<String> output) {
        Run.Outcome outcome = Run.execute(
                cluster,
                setup,
                mode,
                withBestSettings(ranks, socketsPerPeer),
                line -> LibraryVersion.parse(line)
                        .ifPresentOrElse(library -> mpi = library.name(), () -> output.accept(line)));
        if (outcome.status() != 0 || outcome.failure().isPresent()) {
            throw new LaunchException("the benchmark's run failed"
                    + (outcome.status() != 0 ? " with status " + outcome.status() : "")
                    + outcome.failure().map(failure -> "; " + failure).orElse(""));
        }
        return outcome.summary();
    }

    /**
     * With Open MPI's defaults over TCP, the go-ahead for a large message waits behind the peer's own data, so that the
     * two directions take turns. So middling messages are sent unasked, as the servers' are, and larger ones get a
     * second socket. Only they do, since more sockets slow small messages.
     */
    private static Program withBestSettings(Program ranks, int socketsPerPeer) {
        Program tuned = ranks.withDefault("OMPI_MCA_btl_tcp_links", Integer.toString(socketsPerPeer));
        for (String limit : List.of("eager_limit", "rndv_eager_limit", "max_send_size")) {
            tuned = tuned.withDefault("OMPI_MCA_btl_tcp_" + limit, Integer.toString(EAGER_BYTES));
        }
        return tuned;
    }
}
