package dev.bluejay.cluster.soak;

import static dev.bluejay.cluster.soak.FaultVerdict.seconds;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The soak with {@code --auto}: so many runs, each of which must survive a fault. One that fails ends no other. */
final class AutoSoak {
    private final Options options;
    private final Work work = new Work();
    private final List<Survival.Result> results = new ArrayList<>();
    private final List<Long> failedSeeds = new ArrayList<>();

    AutoSoak(Options options) {
        this.options = options;
    }

    boolean passes() throws IOException, InterruptedException {
        System.out.println(options.commandToRepeat());
        for (int i = 0; i < options.runs; i++) {
            run(options.seed + i);
        }
        System.out.printf("%n%s%n", work.totals());
        options.faults().forEach(this::report);
        if (failedSeeds.isEmpty()) {
            System.out.println("PASSED: " + options.commandToRepeat());
        } else {
            System.out.println("FAILED: " + failedSeeds.size() + " of " + options.runs + " runs. To repeat one, give"
                    + " --runs 1 and its --seed, from " + failedSeeds);
        }
        return failedSeeds.isEmpty();
    }

    private void run(long seed) throws IOException, InterruptedException {
        Survival survival = new Survival(options, seed);
        try (LiveRun run = new LiveRun(survival::launch)) {
            HealthyVerdict healthy = new HealthyVerdict(options.ranks, work, new Trends(), System.nanoTime());
            try {
                results.add(survival.play(run, new RunFollower(run, healthy, () -> {})));
                System.out.println(survival + ": " + results.getLast());
            } catch (SoakFailure failure) {
                failedSeeds.add(seed);
                run.lastWords().forEach(line -> System.out.println("> " + line));
                System.out.println(survival + ": FAILED: " + failure.getMessage());
            }
        }
    }

    private void report(Fault fault) {
        List<Survival.Result> runs =
                results.stream().filter(result -> result.fault() == fault).toList();
        if (runs.isEmpty()) {
            return;
        }
        List<Duration> delays =
                runs.stream().map(Survival.Result::delay).sorted().toList();
        System.out.printf(
                "%-17s %d runs survived, %d learning, %d with calls redone; went on in a median of %s, at most %s%n",
                fault.title(),
                runs.size(),
                runs.stream().filter(Survival.Result::learns).count(),
                runs.stream().filter(result -> result.redone() > 0).count(),
                seconds(delays.get(delays.size() / 2)),
                seconds(delays.getLast()));
    }
}
