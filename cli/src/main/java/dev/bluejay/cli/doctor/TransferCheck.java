package dev.bluejay.cli.doctor;

import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Run;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.shell.LaunchException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One real run with a rank on every host, in which the benchmark's program checks every byte of an alltoall. */
final class TransferCheck {
    private static final String SUBJECT = "transfer";
    private static final int BLOCK_BYTES = 64 << 10;
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private TransferCheck() {}

    /** A run that hangs is taken down when this process exits. */
    static Finding run(Cluster cluster, ServerSetup setup) {
        Finding hung = Finding.fail(
                SUBJECT,
                "no result in " + TIMEOUT.toMinutes() + " minutes; Open MPI hangs like this on an interface that leads"
                        + " nowhere, so name the right one with '--mca btl_tcp_if_include NAME' in --mpirun-args and"
                        + " --dpu-mpirun-args");
        return CompletableFuture.supplyAsync(
                        () -> attempt(cluster, setup),
                        task -> Thread.ofPlatform().daemon().start(task))
                .completeOnTimeout(hung, TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private static Finding attempt(Cluster cluster, ServerSetup setup) {
        Program ranks = Program.bench(List.of("check", "" + BLOCK_BYTES), cluster.hostSoftware())
                .withDefault("BLUEJAY_CONNECT_TIMEOUT", "15");
        try {
            Run.Outcome outcome = Run.execute(cluster, setup, Mode.ALWAYS, ranks, System.err::println);
            if (outcome.status() == 0 && outcome.summary().offloaded() == cluster.ranks()) {
                return Finding.ok(
                        SUBJECT,
                        "an alltoall was offloaded over " + setup.transport().provider() + ", with every byte right");
            }
            return failed(outcome.failure()
                    .orElse("the run ended with status " + outcome.status() + " and " + outcome.summary()));
        } catch (LaunchException e) {
            return failed(String.valueOf(e.getMessage()));
        }
    }

    private static Finding failed(String cause) {
        return Finding.fail(
                SUBJECT,
                cause
                        + "; the lines above say why. If a host cannot reach its server, see bluejay devices on both, and give"
                        + " the address with --interface or in the dpufile");
    }
}
