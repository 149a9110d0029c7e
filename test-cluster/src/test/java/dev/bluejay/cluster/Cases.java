package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;

/** Runs the named cases of a program in the package {@code ranks}. */
final class Cases {
    private Cases() {}

    /** All of the program's cases but these. */
    static String[] of(Class<?> program, String... except) {
        return Stream.of(program.getDeclaredMethods())
                .filter(method ->
                        !Modifier.isStatic(method.getModifiers()) && !Modifier.isPrivate(method.getModifiers()))
                .map(Method::getName)
                .filter(name -> !List.of(except).contains(name))
                .sorted()
                .toArray(String[]::new);
    }

    static Result assertPass(Launch launch, Class<?> program, String... names) {
        return assertPassed(launch.java(program, names).run().assertSucceeded(), names);
    }

    /** For cases that lose ranks on purpose, which fails the run although the program succeeds. */
    static Result assertPassDespiteLosses(Launch launch, Class<?> program, String... names) {
        return assertPassed(launch.java(program, names).run().assertFirstLoss("rank "), names);
    }

    private static Result assertPassed(Result result, String... names) {
        assertThat(result.out().lines())
                .containsAll(Stream.of(names).map(name -> "passed " + name).toList());
        return result;
    }
}
