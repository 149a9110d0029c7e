package dev.bluejay.cli.shell;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Waits for many machines at once. */
public final class Parallel {
    private static final int MOST_AT_ONCE = 64;

    private Parallel() {}

    /** Returns the results in order. Nothing is still under way when it returns or throws. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> action) {
        try (ExecutorService threads = Executors.newFixedThreadPool(MOST_AT_ONCE)) {
            List<CompletableFuture<R>> results = items.stream()
                    .map(item -> CompletableFuture.supplyAsync(() -> action.apply(item), threads))
                    .toList();
            return results.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException e) {
            throw e.getCause() instanceof LaunchException failure ? failure : e;
        }
    }
}
