package dev.bluejay.server.sim;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Runs a loop of steps, any of which may block halfway and be resumed by a later one. Exactly one thread runs at a
 * time, so the order of events is as fixed as on a single thread.
 *
 * <p>Stepping the others from inside the blocked call would not do: a server could then resume only after all that
 * blocked later had, which makes deadlocks that a real cluster does not have. So a blocked step keeps its thread, and
 * a new thread takes over the loop.
 */
final class Baton {
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final CompletableFuture<Void> end = new CompletableFuture<>();
    private final BooleanSupplier step;
    private Semaphore successor;

    /** The step returns whether there are more to take. */
    Baton(BooleanSupplier step) {
        this.step = step;
    }

    /** Takes all the steps. Whatever one of them throws is the cause of the exception. */
    void run() throws ExecutionException, InterruptedException {
        try (threads) {
            threads.execute(this::loop);
            try {
                end.get();
            } finally {
                threads.shutdownNow();
            }
        }
    }

    /** Lets the loop go on without this step, until another calls {@link #resume} with the same gate. */
    void block(Semaphore gate) {
        threads.execute(this::loop);
        try {
            gate.acquire();
        } catch (InterruptedException _) {
            throw new CancellationException("the run has ended");
        }
    }

    /** Makes the rest of a blocked step the next to be taken. */
    void resume(Semaphore gate) {
        successor = gate;
    }

    private void loop() {
        try {
            while (successor == null) {
                if (!step.getAsBoolean()) {
                    end.complete(null);
                    return;
                }
            }
            Semaphore gate = successor;
            successor = null;
            gate.release();
        } catch (RuntimeException | Error e) {
            end.completeExceptionally(e);
        }
    }
}
