package dev.bluejay.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Shell scripts that share one boot of the Soft-RoCE guest, and its warm file cache. They run in turn, as root. */
public final class Guest {
    /** Put before a command, this runs it as an ordinary user. */
    public static final String AS_NOBODY = "env HOME=/tmp setpriv --reuid=nobody --regid=nogroup --clear-groups";

    private static final Duration SCRIPT_DEADLINE = Duration.ofMinutes(8);
    private static final String SEPARATOR = "--- the script has ended ---";
    private static final String DRIVER = """
            PATH=$PWD/scripts:$PATH
            for script; do
              timeout --kill-after 15 %d sh -ec "$script"
              printf '%%s%%d%%s' "$0" $? "$0"
              printf %%s "$0" >&2
            done
            """.formatted(SCRIPT_DEADLINE.toSeconds());

    private final List<String> scripts = new ArrayList<>();
    private final List<Result> results = new ArrayList<>();

    /** The end of a {@code bluejay run} whose program is a class of the tests, with the Java client. */
    public static String java(Class<?> main, String... arguments) {
        return "--no-preload -- java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp test-cluster/target/test-classes "
                + main.getName() + " " + String.join(" ", arguments);
    }

    /** Adds a script of these words, to run in the checkout. Its result is there after {@link #boot}. */
    public Supplier<Result> add(String... words) {
        int index = scripts.size();
        scripts.add(String.join(" ", words));
        return () -> results.get(index);
    }

    public void boot() {
        Duration deadline = SCRIPT_DEADLINE.multipliedBy(scripts.size());
        ProcessBuilder command = new ProcessBuilder(Checkout.script("soft-roce"), "sh", "-c", DRIVER, SEPARATOR);
        command.command().addAll(scripts);
        command.environment().put("SOFT_ROCE_TIMEOUT", "" + deadline.toSeconds());
        Result all =
                Running.run(command.directory(Checkout.ROOT.toFile()), deadline).assertSucceeded();

        String[] out = all.out().split(SEPARATOR, -1);
        String[] err = all.err().split(SEPARATOR, -1);
        assertThat(err).as("%s", all).hasSize(scripts.size() + 1);
        for (int i = 0; i < scripts.size(); i++) {
            results.add(new Result(Integer.parseInt(out[2 * i + 1]), out[2 * i], err[i]));
        }
    }
}
