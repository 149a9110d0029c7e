package dev.bluejay.cluster.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A user's folder, outside the checkout. */
record Outside(Path folder) {
    static final String TRANSPOSED = "Transposed a 1024 x 1024 matrix: right on 2 of 2 ranks.";

    Result run(Object... command) {
        List<String> words = List.of(command).stream().map(Object::toString).toList();
        return Running.run(new ProcessBuilder(words).directory(folder.toFile()), Duration.ofMinutes(15));
    }

    /** Runs a shell script, which gets the other arguments as {@code $1} and on. */
    Result shell(String script, Object... arguments) {
        Object[] command = new Object[arguments.length + 4];
        System.arraycopy(new Object[] {"bash", "-euc", script, "bash"}, 0, command, 0, 4);
        System.arraycopy(arguments, 0, command, 4, arguments.length);
        return run(command);
    }

    /** Compiles the C example and runs it under this command, which is given a JVM that cannot work. */
    void assertOffloadsTheExample(Path bluejay, Mpi mpi) {
        Result result = shell("""
                cd "$(mktemp --directory --tmpdir=.)"
                cp "$2" .
                BLUEJAY_JAVA=false exec "$1" run -n 2 --transport local --mode always -- ./transpose
                """, bluejay, mpi.compileExample());

        assertThat(result.assertAllOffloaded().out()).contains(TRANSPOSED);
    }
}
