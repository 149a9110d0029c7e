package dev.bluejay.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a command ended. */
public record Result(int status, String out, String err) {
    /** How the warning begins that a run in auto has lost its servers. */
    public static final String TOOK_OVER = "bluejay: the host's MPI took over: ";

    private static final Pattern SUMMARY = Pattern.compile("bluejay: offloaded (\\d+) of (\\d+) alltoall calls.*");

    private static final Pattern ROUTES = Pattern.compile("bluejay: routes: .*");

    public Result assertSucceeded() {
        assertThat(status).as("the status of %s", this).isZero();
        return this;
    }

    /** Asserts success, that no server logged a problem, and that there were calls and all of them were offloaded. */
    public Result assertAllOffloaded() {
        assertSucceeded();
        assertThat(err).doesNotContain(" WARN ", " ERROR ");
        assertThat(offloaded())
                .as("the offloaded calls of %s", this)
                .isPositive()
                .isEqualTo(calls());
        return this;
    }

    /** Asserts that offloaded calls took the direct route, all but those in place. */
    public Result assertDirect() {
        assertThat(routes())
                .as("%s", this)
                .matches("bluejay: routes: [1-9]\\d* direct, (0 staged|(\\d+) staged \\(\\2 in place\\))");
        return this;
    }

    public String routes() {
        Matcher routes = ROUTES.matcher(err);
        assertThat(routes.find()).as("a line of routes in %s", this).isTrue();
        return routes.group();
    }

    /** Asserts failure, and that the last line names this rank or server, as in {@code "rank 2: "}. */
    public Result assertFirstLoss(String loss) {
        assertThat(status).as("the status of %s", this).isNotZero();
        assertThat(err.lines()).as("%s", this).last().asString().startsWith("bluejay: the first loss was " + loss);
        return this;
    }

    /** Asserts that there was one such warning, and returns it. */
    public String fallback() {
        assertThat(err).as("%s", this).containsOnlyOnce(TOOK_OVER).doesNotContain("ending the program");
        return err.lines().filter(line -> line.contains(TOOK_OVER)).findFirst().orElseThrow();
    }

    public long offloaded() {
        return Long.parseLong(matchSummary().group(1));
    }

    public long calls() {
        return Long.parseLong(matchSummary().group(2));
    }

    public String summary() {
        return matchSummary().group();
    }

    private Matcher matchSummary() {
        Matcher summary = SUMMARY.matcher(err);
        assertThat(summary.find()).as("a summary line in %s", this).isTrue();
        return summary;
    }

    @Override
    public String toString() {
        return "a command that ended with " + status + "\n--- output\n" + out + "--- errors\n" + err + "---";
    }
}
