package dev.bluejay.cluster.harness;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionTimeoutException;

/**
 * The one Soft-RoCE guest that the tests share, booted at first use. A command leaves no process behind in it, but must
 * itself undo what it changes in the kernel, or else the test must {@link #discard} the guest.
 */
public final class Guest {
    private static final Duration DEADLINE = Duration.ofMinutes(8);

    /** Runs the scripts 1, 2 and so on as they appear in the shared folder. Unlike sleep, read starts no process. */
    private static final String RUN_JOBS = """
            cd /run/soft-roce && mkfifo /run/silent && exec 3<>/run/silent && echo ready || exit
            for ((job = 1; ; job++)); do
              until [[ -e $job ]]; do read -rt 0.1 -u 3; done
              unshare --pid --fork --mount-proc bash -c '(source "./$0" >>$0.out 2>>$0.err); exit' $job 3>&-
              echo $? >status && mv status $job.status
            done
            """;

    private static volatile Guest booted;
    private static boolean canBoot = true;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Guest::discard));
    }

    private final Path temporary = Checkout.newFolder();
    private final Running machine;
    private int jobs;

    private Guest() {
        ProcessBuilder command = new ProcessBuilder(Checkout.script("soft-roce"), "bash", "-c", RUN_JOBS);
        command.environment().put("TMPDIR", temporary.toString());
        command.environment().put("SOFT_ROCE_TIMEOUT", "4800");
        machine = new Running(command, DEADLINE);
    }

    /** Runs a command in this folder, with no input. */
    public static synchronized Result run(Path folder, List<String> command) {
        assumeTrue(canBoot, "this machine cannot run the Soft-RoCE guest");
        if (booted == null) {
            boot();
        }
        String words = command.stream().map(Guest::quote).collect(joining(" "));
        try {
            return booted.runJob("cd " + quote(folder.toString()) + " && exec " + words);
        } catch (IOException | AssertionError e) {
            discard();
            throw new AssertionError("the guest did not finish " + words, e);
        }
    }

    /** The next command gets a new guest. */
    public static void discard() {
        if (booted != null) {
            booted.machine.close();
            booted = null;
        }
    }

    /** CI must test on real verbs. Elsewhere a guest that does not boot is a reason to skip. */
    private static void boot() {
        booted = new Guest();
        try {
            booted.machine.awaitOutput("ready");
        } catch (AssertionError | ConditionTimeoutException e) {
            discard();
            canBoot = System.getenv("CI") != null;
            assumeTrue(canBoot, "this machine cannot run the Soft-RoCE guest: " + e.getMessage());
            throw e;
        }
    }

    private Result runJob(String script) throws IOException {
        Path job = Checkout.list(temporary).getFirst().resolve("" + ++jobs);
        Path out = Files.createFile(Path.of(job + ".out"));
        Path err = Files.createFile(Path.of(job + ".err"));
        Path status = Path.of(job + ".status");
        Files.move(Files.writeString(job.resolveSibling("next"), script), job);
        try {
            await().atMost(DEADLINE)
                    .until(() -> Files.exists(status) || !machine.handle().isAlive());
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("gave up on " + new Result(-1, Running.read(out), Running.read(err)), e);
        }
        if (!Files.exists(status)) {
            throw new AssertionError("the guest has failed: " + machine.finish(""));
        }
        return new Result(Integer.parseInt(Running.read(status).strip()), Running.read(out), Running.read(err));
    }

    private static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
