package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code run} in a user's shell: among odd names, under limits, and in a pipe. */
class SurroundingsTest {
    @TempDir
    Path folder;

    @Test
    void passesOnBytesThatAreNoText() {
        passesOnBytesThatAreNoTextUnder(Mpi.OPEN_MPI, "C.UTF-8");
    }

    /** The shell makes the bytes, and cat shows the first, 0xE9, as M-i. */
    @Tag("long")
    @ParameterizedTest
    @CsvSource({"OPEN_MPI, C", "OPEN_MPI_5, C.UTF-8", "MPICH, POSIX"})
    void passesOnBytesThatAreNoTextUnder(Mpi mpi, String locale) {
        String script = """
                odd=$(printf '\\351\\360\\237 %%+')
                mkdir -p "a$odd/b$odd" && cd "a$odd" && ln -s /bin/sh "b$odd/sh=$odd"
                show='printf "%s\\n" "${PWD#*/a}" "$0" "$PLAIN" "$GIVEN"; grep -az ^NAME /proc/$$/environ | tr "\\0" "\\n"'
                env LC_ALL=$2 "PLAIN=c$odd" "NAME$odd=d" "$0" run --mode off --mpirun "$1" -np 1 -wdir "b$odd" \\
                    $3 "GIVEN=e$odd" "./sh=$odd" -c "$show" "f$odd" | cat -v
                cd .. && rm -r "a$odd"
                """;

        Result result = shell(script, mpi.mpirun(), locale, mpi == Mpi.MPICH ? "-genv" : "-x");

        assertThat(result.assertSucceeded().out().replace("M-iM-pM-^_ %+", "?"))
                .as("%s", result)
                .endsWith("?/b?\nf?\nc?\ne?\nNAME?=d\n");
    }

    @Test
    void offloadsUnderALimitOnVirtualMemory() {
        limited(4_000_000)
                .program("sh", "-c", "[ -z \"$MALLOC_ARENA_MAX\" ] && exec $0", Mpi.OPEN_MPI.compileExample())
                .run()
                .assertAllOffloaded();
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"300000, 16MiB", "4000000, 4GiB"})
    void namesALimitOnVirtualMemoryThatIsTooLow(int kib, String staging) {
        Result result =
                limited(kib).options("--staging", staging).program("true").run();

        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("ulimit -v").doesNotContain("\tat ");
    }

    /** The ranks go on writing once head has gone. Open MPI lets them finish, and Hydra dies of the signal. */
    @Tag("long")
    @ParameterizedTest
    @CsvSource({"OPEN_MPI, 2", "OPEN_MPI, 1", "OPEN_MPI_5, 2", "MPICH, 2"})
    void endsAsItsLauncherDoesWhenTheReaderLeaves(Mpi mpi, String errors) {
        String script = """
                export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                ranks='echo first; until [ -e gone ]; do sleep 0.1; done; echo second'
                errors=$2
                try() {
                    rm -f gone
                    "$@" -np 1 sh -c "$ranks" 2>&$errors | { head -1 >/dev/null; exec <&-; touch gone; }
                    echo "${PIPESTATUS[0]}"
                }
                try "$1"
                try "$0" run --mpirun "$1"
                """;

        Result result = shell(script, mpi.mpirun(), errors);

        List<String> statuses = result.assertSucceeded().out().lines().toList();
        assertThat(statuses).as("%s", result).hasSize(2).containsOnly(statuses.getFirst());
        assertThat(result.err()).doesNotContain("\tat ");
    }

    private static Launch limited(int kib) {
        return Launch.of(2, 2).options("--mode", "always").through("sh", "-c", "ulimit -v $0 && exec \"$@\"", "" + kib);
    }

    /** The script gets the bluejay command as $0. */
    private Result shell(String script, String... arguments) {
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", script, Checkout.script("bluejay"));
        shell.command().addAll(List.of(arguments));
        return Running.run(shell.directory(folder.toFile()), Duration.ofMinutes(3));
    }
}
