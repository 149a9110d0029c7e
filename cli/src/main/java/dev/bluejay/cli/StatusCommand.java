package dev.bluejay.cli;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.status.LiveRun;
import dev.bluejay.cli.status.RunDirectory;
import dev.bluejay.cli.status.Status;
import dev.bluejay.cli.status.StatusJson;
import dev.bluejay.cli.status.StatusText;
import dev.bluejay.server.observe.TelemetryException;
import dev.bluejay.server.observe.proto.RunStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = {
            "Shows what the servers of your run are doing, and whom their jobs wait for.",
            "Run it where bluejay run or bench is running, or on any DPU of servers that you started yourself."
        },
        footer = "  bluejay status --watch")
final class StatusCommand implements Callable<Integer> {
    /** Rates are taken over this time. */
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private static final String CLEAR_SCREEN = "\033[H\033[J";

    @Option(names = "--json", description = "Print one JSON object, on one line.")
    private boolean json;

    @Option(names = "--watch", description = "Print it every second until the run ends.")
    private boolean watch;

    @Parameters(paramLabel = "PID", arity = "0..1", description = "Which run, if you have several.")
    private @Nullable Long pid;

    @Override
    public Integer call() throws InterruptedException {
        LiveRun run = choose();
        if (watch) {
            repeat(run);
            return ExitCode.OK;
        }
        RunStatus before = statusOf(run);
        Thread.sleep(INTERVAL);
        Status status = new Status(run, before, statusOf(run));
        print(status);
        return status.isComplete() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private LiveRun choose() {
        List<LiveRun> runs = RunDirectory.findRuns().stream()
                .filter(run -> pid == null || run.pid() == pid)
                .filter(LiveRun::confirm)
                .toList();
        if (runs.isEmpty()) {
            throw new TelemetryException("you have no run " + (pid == null ? "" : pid + " ")
                    + "with servers on this machine; status works where bluejay run, bench or serve is running");
        }
        if (runs.size() > 1) {
            throw new TelemetryException("you have " + runs.size() + " runs; choose one with bluejay status PID:"
                    + runs.stream()
                            .map(run -> "\n  " + run.pid() + "  " + run.command())
                            .collect(joining()));
        }
        return runs.getFirst();
    }

    /** A benchmark starts new servers for each of its parts, so the run is looked for each time. */
    @SuppressWarnings("SystemConsoleNull") // Since Java 25 it is null again without a terminal.
    private void repeat(LiveRun first) throws InterruptedException {
        boolean redraws = !json && System.console() != null;
        Optional<RunStatus> before = first.status();
        while (first.hasProcess() && !System.out.checkError()) {
            Thread.sleep(INTERVAL);
            Optional<RunStatus> now = RunDirectory.findRuns().stream()
                    .filter(run -> run.pid() == first.pid())
                    .findFirst()
                    .flatMap(LiveRun::status);
            if (before.isPresent() && now.isPresent()) {
                System.out.print(redraws ? CLEAR_SCREEN : "");
                print(new Status(first, before.get(), now.get()));
            }
            before = now;
        }
    }

    private void print(Status status) {
        System.out.print(json ? StatusJson.render(status) : StatusText.render(status));
    }

    private static RunStatus statusOf(LiveRun run) {
        return run.status().orElseThrow(() -> new TelemetryException("the servers have just stopped"));
    }
}
