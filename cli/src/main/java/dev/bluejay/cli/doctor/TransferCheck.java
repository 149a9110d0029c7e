package dev.bluejay.cli.doctor;

import dev.bluejay.cli.mpi.LibraryVersion;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Route;
import dev.bluejay.cli.run.Run;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Summary;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.remote.RemoteCluster;
import dev.bluejay.transport.TransportKind.Trait;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One real run with a rank on every host, in which the benchmark's program checks every byte of an alltoall on each
 * route. On the direct one, each DPU reads from every host.
 */
final class TransferCheck {
    private static final String SUBJECT = "transfer";
    private static final String CACHE = "registration cache";
    private static final String REACH = "direct route";
    private static final List<String> BLOCK_BYTES = List.of("1024", "65536");
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private TransferCheck() {}

    /** A run that hangs is taken down when this process exits. */
    static List<Finding> run(Cluster cluster, ServerSetup setup) {
        Finding hung =
                Finding.fail(SUBJECT, "no result in " + TIMEOUT.toMinutes() + " minutes" + advise(cluster, setup));
        return CompletableFuture.supplyAsync(
                        () -> attempt(cluster, setup),
                        task -> Thread.ofPlatform().daemon().start(task))
                .completeOnTimeout(List.of(hung), TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private static List<Finding> attempt(Cluster cluster, ServerSetup setup) {
        Program ranks = Program.bench(Shell.concat(List.of("check"), BLOCK_BYTES), cluster.hostSoftware())
                .withDefault("BLUEJAY_CONNECT_TIMEOUT", "15")
                .on(Route.AUTO);
        StringBuilder under = new StringBuilder();
        Consumer<String> output = line -> LibraryVersion.parse(line)
                .ifPresentOrElse(library -> under.append(", under ").append(library), () -> System.err.println(line));
        try {
            Run.Outcome outcome = Run.execute(cluster, setup, Mode.ALWAYS, ranks, output);
            if (outcome.status() == 0
                    && outcome.summary().alltoalls().offloaded() == (long) BLOCK_BYTES.size() * cluster.ranks()) {
                Finding right = Finding.ok(
                        SUBJECT,
                        "an alltoall was offloaded over " + setup.transport().provider() + ", with every byte right"
                                + under);
                return Stream.concat(
                                Stream.of(right, checkCache(outcome.summary())), checkReach(outcome.summary()).stream())
                        .toList();
            }
            return failed(
                    outcome.failure()
                            .orElse("the run ended with status " + outcome.status() + " and " + outcome.summary()),
                    advise(cluster, setup));
        } catch (LaunchException e) {
            return failed(String.valueOf(e.getMessage()), advise(cluster, setup));
        }
    }

    private static String advise(Cluster cluster, ServerSetup setup) {
        if (!(cluster instanceof RemoteCluster remote)) {
            return "";
        }
        boolean rdma = setup.transport().choice().has(Trait.RDMA);
        return "; if an MPI has taken a network that leads nowhere, name the right one with "
                + NetworkAdvice.forHosts(remote.hostSoftware(), System.getenv(), rdma) + " and "
                + NetworkAdvice.forDpus(remote.dpuSoftware(), remote.dpuSetup().variables(), rdma);
    }

    private static Finding checkCache(Summary summary) {
        return summary.uncachedRanksByCause().entrySet().stream()
                .findFirst()
                .map(ranks -> Finding.warn(
                        CACHE,
                        ranks.getValue() + " of the ranks must register their buffers for each call, which is slower: "
                                + ranks.getKey() + "; memory from bluejay_alloc is spared that"))
                .orElse(Finding.ok(CACHE, "the kernel reports changed pages, so buffers stay registered"));
    }

    /** Says nothing where servers run on their hosts, which have no use for that route. */
    private static Optional<Finding> checkReach(Summary summary) {
        if (summary.alltoalls().direct() > 0) {
            return Optional.of(Finding.ok(REACH, "each DPU has read from every host"));
        }
        return summary.alltoalls()
                .findObstacle()
                .map(obstacle -> Finding.warn(
                        REACH,
                        obstacle + "; large blocks will take the slower staged route. Have each server listen at an"
                                + " address that all hosts reach, by address= in the dpufile, or else by --interface"));
    }

    private static List<Finding> failed(String cause, String advice) {
        return List.of(Finding.fail(
                SUBJECT,
                cause
                        + "; the lines above say why. If a host cannot reach its server, see bluejay devices on both, and give"
                        + " the address by address= in the dpufile, or else by --interface" + advice));
    }
}
