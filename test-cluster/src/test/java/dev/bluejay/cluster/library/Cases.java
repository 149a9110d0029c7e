package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** One run of a program that holds many named cases, and prints {@code passed NAME} for each. */
record Cases(List<String> names, Result result, boolean direct) {
    Cases(List<String> names, Result result) {
        this(names, result, false);
    }

    /** Runs suites of the C program. */
    static Cases run(Build build, Launch launch, String... suites) {
        String program = build.program("cases");
        ProcessBuilder list = new ProcessBuilder(program, "--list");
        list.command().addAll(List.of(suites));
        Result names = Running.run(list, Duration.ofMinutes(1)).assertSucceeded();
        return new Cases(
                names.out().lines().toList(),
                launch.program(program).program(suites).run(),
                launch.asksForDirectRoute());
    }

    /** A test for each case, and one that the summary counts every call as offloaded. */
    Stream<DynamicTest> allOffloaded() {
        return tests(Result::assertAllOffloaded);
    }

    /** A test for each case, and one for the run as a whole. */
    Stream<DynamicTest> tests(Consumer<Result> checkSummary) {
        assertThat(names).isNotEmpty();
        DynamicTest summary = dynamicTest("the run ends well, and its summary agrees", () -> {
            assertEndedWell();
            checkSummary.accept(result);
        });
        return Stream.concat(names.stream().map(this::test), Stream.of(summary));
    }

    void assertAllPassed() {
        names.forEach(this::assertPassed);
        assertEndedWell();
    }

    private DynamicTest test(String name) {
        return dynamicTest(name, () -> assertPassed(name));
    }

    private void assertPassed(String name) {
        assertThat(result.out().lines())
                .withFailMessage("%s did not pass in %s", name, result)
                .contains("passed " + name);
    }

    private void assertEndedWell() {
        result.assertSucceeded();
        assertThat(result.err()).doesNotContain(" WARN ", " ERROR ", "Sanitizer");
        if (direct) {
            result.assertDirect();
        }
        for (String collective : Result.COLLECTIVES) {
            Matcher checked =
                    Pattern.compile("checked (\\d+) offloaded " + collective).matcher(result.out());
            assertThat(result.offloaded(collective))
                    .as("the offloaded %s calls of %s", collective, result)
                    .isEqualTo(checked.find() ? Long.parseLong(checked.group(1)) : 0);
        }
    }
}
