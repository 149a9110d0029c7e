package dev.bluejay.cluster.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import picocli.CommandLine.ParameterException;

/** The soak. It exits with 0 if it found nothing, 1 if it did, and 2 if its arguments are wrong. */
public final class Soak {
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);

    /** What to do with a run once its ranks are at work. */
    private interface Script {
        void play(RunFollower follower) throws IOException, InterruptedException;
    }

    private final Options options;
    private final RandomGenerator dice;
    private final Map<Client, Work> work = new EnumMap<>(Client.class);
    private final Map<Client, Trends> trends = new EnumMap<>(Client.class);
    private final Map<Fault, List<Duration>> delays = new EnumMap<>(Fault.class);
    private final List<String> lastWords = new ArrayList<>();
    private final long startNs = System.nanoTime();
    private Duration progressDue = PROGRESS_INTERVAL;

    private Soak(Options options) {
        this.options = options;
        dice = new SplittableRandom(options.seed);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try {
            Options options = Options.parse(args);
            if (options.help) {
                Options.parser(new Options()).usage(System.out);
            } else if (!(options.auto ? new AutoSoak(options).passes() : new Soak(options).passes())) {
                System.exit(1);
            }
        } catch (ParameterException e) {
            System.err.println("soak: " + e.getMessage());
            System.exit(2);
        }
    }

    private boolean passes() throws IOException, InterruptedException {
        say(options.commandToRepeat());
        try {
            if (options.faults().isEmpty()) {
                runAtLength();
            } else {
                runWithFaults();
            }
        } catch (SoakFailure failure) {
            report();
            lastWords.forEach(line -> System.out.println("> " + line));
            System.out.println("FAILED: " + failure.getMessage());
            System.out.println("To repeat it: " + options.commandToRepeat());
            return false;
        }
        report();
        System.out.println("PASSED: " + options.commandToRepeat());
        return true;
    }

    private void runAtLength() throws IOException, InterruptedException {
        for (Client client : options.clients) {
            Trends footprints = new Trends();
            trends.put(client, footprints);
            Duration share = options.duration.dividedBy(options.clients.size());
            runClient(client, share, footprints, follower -> follower.awaitEnd(follower.healthy()));
            footprints.requireNoGrowth();
        }
    }

    /** Every client meets every fault before any meets one again. These runs are too short to have trends. */
    private void runWithFaults() throws IOException, InterruptedException {
        List<Map.Entry<Client, Fault>> deck = new ArrayList<>();
        do {
            if (deck.isEmpty()) {
                options.clients.forEach(
                        client -> options.faults().forEach(fault -> deck.add(Map.entry(client, fault))));
                Collections.shuffle(deck, dice);
            }
            Client client = deck.getLast().getKey();
            Fault fault = deck.removeLast().getValue();
            FaultInjection injection = new FaultInjection(fault, options, dice);
            runClient(
                    client,
                    injection.working(),
                    new Trends(),
                    follower -> say(client.title() + ": " + injection.deal(follower, work.get(client))));
            delays.computeIfAbsent(fault, _ -> new ArrayList<>()).add(injection.slowest());
        } while (elapsed().compareTo(options.duration) < 0);
    }

    private void runClient(Client client, Duration working, Trends footprints, Script script)
            throws IOException, InterruptedException {
        long seed = dice.nextLong();
        Work done = work.computeIfAbsent(client, _ -> new Work());
        try (LiveRun run = new LiveRun(pipe -> options.launch(client, pipe, seed, working))) {
            HealthyVerdict healthy = new HealthyVerdict(options.ranks, done, footprints, System.nanoTime());
            RunFollower follower = new RunFollower(run, healthy, () -> showProgress(client));
            try {
                follower.awaitStart();
                script.play(follower);
            } catch (SoakFailure failure) {
                lastWords.addAll(run.lastWords());
                throw new SoakFailure("with " + client.title() + " ranks, " + failure.getMessage());
            }
        }
    }

    private void showProgress(Client client) {
        if (elapsed().compareTo(progressDue) >= 0) {
            say(client.title() + ": " + work.get(client).totals());
        }
    }

    private void report() {
        work.forEach((client, done) -> {
            System.out.printf("%n%s ranks: %s%n  %s%n", client.title(), done.totals(), done.latencies());
            if (trends.containsKey(client)) {
                trends.get(client).table().forEach(line -> System.out.println("  " + line));
            }
        });
        System.out.println();
        options.faults().forEach(this::report);
    }

    private void report(Fault fault) {
        List<Duration> all = delays.getOrDefault(fault, List.of());
        String slowest = all.isEmpty() || fault == Fault.STOP_RANK
                ? ""
                : ", the slowest survivor in " + FaultVerdict.seconds(Collections.max(all));
        System.out.printf("%-17s %d runs as promised%s%n", fault.title(), all.size(), slowest);
    }

    private void say(String line) {
        Duration elapsed = elapsed();
        progressDue = elapsed.plus(PROGRESS_INTERVAL);
        System.out.printf("%3d:%02d %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), line);
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNs);
    }
}
