package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.status.StatusRelay;
import dev.bluejay.cli.status.StatusSocket;
import dev.bluejay.server.observe.proto.RunStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Servers that the program can do without. A thread starts and watches them, and whatever goes wrong costs the run one
 * warning.
 */
final class OptionalServers {
    /** A shorter program could not gain, and on emulated nodes the servers' JVMs would take its cores. */
    private static final Duration HEAD_START = Duration.ofSeconds(1);

    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

    /** For servers that have nothing to hand over but their last words. */
    private static final Duration BRIEF_STOP_TIMEOUT = Duration.ofSeconds(3);

    /** Less than {@code bluejay status} waits for an answer. */
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(4);

    private final Site site;
    private final ServerSetup setup;
    private final String secret;
    private final Cleanup cleanup;
    private final CompletableFuture<Void> due = new CompletableFuture<>();
    private final CompletableFuture<List<String>> addresses = new CompletableFuture<>();

    private @Nullable Servers servers;
    private boolean ranksReadFile;
    private boolean finished;
    private boolean warned;

    OptionalServers(Site site, ServerSetup setup, String secret, Cleanup cleanup) {
        this.site = site;
        this.setup = setup;
        this.secret = secret;
        this.cleanup = cleanup;
    }

    /** Returns their addresses, or none if they have failed. */
    List<String> startFirst() {
        due.complete(null);
        startThread();
        return addresses.join();
    }

    /** For a program that has just been started, and looks for what the site announces. */
    void startBeside() {
        ranksReadFile = true;
        startIfWantedAfter(HEAD_START);
        startThread();
    }

    /** Ends them after the program, and returns the loss to name if that has failed. */
    Optional<String> finish(int status, Summary summary) {
        Servers started;
        synchronized (this) {
            finished = true;
            started = servers;
        }
        Optional<String> loss = started == null ? Optional.empty() : stop(started, summary);
        site.abandonServers();
        if (status != 0 && started != null && !started.hasLostAServer()) {
            return loss.filter(_ -> !hasWarned());
        }
        loss.or(summary::findLoss).ifPresent(this::warn);
        return Optional.empty();
    }

    private Optional<String> stop(Servers started, Summary summary) {
        boolean listened = !addresses.getNow(List.of()).isEmpty();
        boolean troubled = summary.findLoss().isPresent() || started.hasLostAServer();
        if (listened && setup.isObserved()) {
            started.stopWithin(troubled ? BRIEF_STOP_TIMEOUT : Servers.STOP_TIMEOUT);
            setup.telemetry().writeTrace(started.trace());
        } else if (listened && troubled) {
            // A rank knows only that its lanes have closed. The servers may be about to say why.
            started.awaitNewsOfALostServer();
        }
        Optional<String> loss = listened ? started.describeFailure() : Optional.empty();
        started.kill();
        return loss;
    }

    private void startIfWantedAfter(Duration delay) {
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> {
                    if (site.wantsServers()) {
                        due.complete(null);
                    } else if (!due.isDone() && !cleanup.hasBegun()) {
                        startIfWantedAfter(LOOK_INTERVAL);
                    }
                });
    }

    /** Their mpirun ends with the thread that has started it. */
    private void startThread() {
        Thread.ofPlatform().daemon().name("optional-servers").start(() -> {
            try {
                startAndWatch().ifPresent(this::giveUp);
            } catch (LaunchException e) {
                giveUp(String.join("; ", e.problems()));
            } finally {
                addresses.complete(List.of());
            }
        });
    }

    private Optional<String> startAndWatch() {
        RunFolder statusFolder = cleanup.start(RunFolder::create);
        cleanup.start(() -> StatusSocket.openIn(statusFolder.path(), this::status));
        due.join();
        ServerSetup checked = setup.with(site.checkServerMachines(setup.transport()));
        Servers started = start(site.prepareServers(checked, secret));
        List<String> listening = started.awaitAddresses();
        if (ranksReadFile) {
            site.announce(listening);
        }
        addresses.complete(listening);
        return started.awaitFailure() ? started.describeFailure() : Optional.empty();
    }

    private synchronized Servers start(ProcessBuilder mpirun) {
        if (finished) {
            throw new LaunchException("the program has ended");
        }
        Servers started = cleanup.start(() -> new Servers(mpirun, site, setup.peerTimeout(), !setup.verbose()));
        servers = started;
        return started;
    }

    private void giveUp(String cause) {
        Servers started;
        synchronized (this) {
            if (finished || cleanup.hasBegun()) {
                return;
            }
            warn(cause);
            started = servers;
        }
        if (started != null) {
            started.kill();
        }
        site.abandonServers();
        if (ranksReadFile) {
            site.announceNone(cause);
        }
    }

    private synchronized void warn(String cause) {
        if (!warned) {
            System.err.println("bluejay: the host's MPI took over: " + cause);
        }
        warned = true;
    }

    synchronized boolean hasWarned() {
        return warned;
    }

    /** Who asks for the status wants servers. */
    private RunStatus status() {
        due.complete(null);
        boolean listening = !addresses
                .copy()
                .completeOnTimeout(List.of(), STATUS_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join()
                .isEmpty();
        Servers started;
        synchronized (this) {
            started = servers;
        }
        return listening && started != null ? started.status() : StatusRelay.SILENCE;
    }
}
