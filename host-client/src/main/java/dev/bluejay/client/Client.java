package dev.bluejay.client;

import static java.util.stream.Collectors.joining;

import dev.bluejay.protocol.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What all groups of a process share: its session, its memory, and the one lock over them. A rank joins its run once,
 * so the session lasts until the process exits.
 */
final class Client {
    private static final long EXIT_LOCK_TIMEOUT_S = 2;

    private static @Nullable Client instance;

    /** Fair, or a waiting thread would keep others from posting. */
    private final Lock lock = new ReentrantLock(true);

    private final HostMemory memory = new HostMemory(this);
    private final int rank;
    private final Settings.Route route;
    private final @Nullable Session session;
    private final @Nullable Path countsFolder;
    private final Map<Operation.Kind, Counts> countsByKind = new EnumMap<>(Operation.Kind.class);

    private Client(Settings settings, int rank, int ranks) {
        this.rank = rank;
        if (rank == 0) {
            settings.warnings().forEach(warning -> System.err.println("bluejay: " + warning));
        }
        route = settings.route();
        countsFolder = settings.countsFolder();
        session = settings.offloads() ? connect(settings, rank, ranks) : null;
    }

    /** Returns the process's client, connecting it the first time. */
    static synchronized Client join(int rank, int ranks) {
        if (instance == null) {
            instance = new Client(new Settings(System.getenv()), rank, ranks);
            Runtime.getRuntime().addShutdownHook(new Thread(instance::onExit, "bluejay-exit"));
        }
        return instance;
    }

    /** There is none with {@code BLUEJAY_MODE=off}. */
    @Nullable
    Session session() {
        return session;
    }

    Settings.Route route() {
        return route;
    }

    HostMemory memory() {
        return memory;
    }

    Lock lock() {
        return lock;
    }

    void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    Counts counts(Operation.Kind kind) {
        return countsByKind.computeIfAbsent(kind, Counts::new);
    }

    private static Session connect(Settings settings, int rank, int ranks) {
        if (isLibbluejayLoaded()) {
            throw new BluejayException(
                    "libbluejay is loaded and takes this rank's place; use bluejay run --no-preload with the Java client");
        }
        return Session.open(settings, rank, ranks);
    }

    private static boolean isLibbluejayLoaded() {
        try {
            return Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)
                    .contains("/libbluejay.so");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void onExit() {
        try {
            // A thread that waits for a stopped server holds the lock, and must not keep the process from exiting.
            if (lock.tryLock(EXIT_LOCK_TIMEOUT_S, TimeUnit.SECONDS)) {
                try {
                    leave();
                } finally {
                    lock.unlock();
                }
            }
        } catch (InterruptedException e) {
            System.err.println("bluejay: rank " + rank + " cannot leave its counts for the summary: " + e);
        }
    }

    private void leave() {
        if (session != null) {
            session.leave();
        }
        if (countsFolder != null) {
            Path file = countsFolder.resolve("rank-" + rank);
            try {
                Files.writeString(
                        file,
                        countsByKind.values().stream()
                                .map(counts -> counts.describe(session != null))
                                .collect(joining()));
            } catch (IOException e) {
                System.err.println(
                        "bluejay: cannot write " + file + ": " + e + "; BLUEJAY_TALLY must name a writable folder");
            }
        }
    }
}
