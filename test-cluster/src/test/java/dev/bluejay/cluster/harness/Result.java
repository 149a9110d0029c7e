package dev.bluejay.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a command ended. */
public record Result(int status, String out, String err) {
    /** How the warning begins that a run in auto has lost its servers. */
    public static final String TOOK_OVER = "bluejay: the host's MPI took over: ";

    public static final List<String> COLLECTIVES = List.of("alltoall", "broadcast", "allgather");

    private static final Pattern SUMMARY = Pattern.compile("bluejay: offloaded (\\d+) of (\\d+) (\\w+) calls.*");

    private static final Pattern ROUTES = Pattern.compile("bluejay: routes: .*");

    private static final Pattern ANY_ROUTES = Pattern.compile("bluejay: (?:\\w+ )?routes: (.*)");

    public Result assertSucceeded() {
        assertThat(status).as("the status of %s", this).isZero();
        return this;
    }

    /** Asserts success, that no server logged a problem, and that there were calls and all of them were offloaded. */
    public Result assertAllOffloaded() {
        assertSucceeded();
        assertThat(err).doesNotContain(" WARN ", " ERROR ");
        assertThat(SUMMARY.matcher(err).results())
                .as("the summary of %s", this)
                .allMatch(line -> line.group(1).equals(line.group(2)))
                .anyMatch(line -> !line.group(1).equals("0"));
        return this;
    }

    /** Asserts that offloaded calls took the direct route, all but those in place. */
    public Result assertDirect() {
        return assertRoutes("[1-9]\\d* direct, (0 staged|(\\d+) staged \\(\\2 in place\\))");
    }

    public Result assertStaged() {
        return assertRoutes("0 direct, [1-9]\\d* staged.*");
    }

    private Result assertRoutes(String pattern) {
        assertThat(ANY_ROUTES.matcher(err).results().map(line -> line.group(1)))
                .as("the routes of %s", this)
                .isNotEmpty()
                .allMatch(routes -> routes.matches(pattern));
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
        return Long.parseLong(matchSummary("alltoall").group(1));
    }

    public long offloaded(String collective) {
        return findSummary(collective)
                .map(line -> Long.parseLong(line.group(1)))
                .orElse(0L);
    }

    public long calls() {
        return Long.parseLong(matchSummary("alltoall").group(2));
    }

    public String summary() {
        return summary("alltoall");
    }

    public String summary(String collective) {
        return matchSummary(collective).group();
    }

    private MatchResult matchSummary(String collective) {
        return findSummary(collective).orElseGet(() -> fail("no summary of %s calls in %s", collective, this));
    }

    private Optional<MatchResult> findSummary(String collective) {
        return SUMMARY.matcher(err)
                .results()
                .filter(line -> line.group(3).equals(collective))
                .findFirst();
    }

    @Override
    public String toString() {
        return "a command that ended with " + status + "\n--- output\n" + out + "--- errors\n" + err + "---";
    }
}
