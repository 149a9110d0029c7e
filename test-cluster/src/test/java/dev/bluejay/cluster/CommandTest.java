package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user sees of the command. */
class CommandTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "--help",
                "profile --help",
                "run --help",
                "srun --help",
                "serve --help",
                "bench --help",
                "devices --help"
            })
    void explainsItselfWithAnExample(String arguments) {
        assertThat(Launch.command(arguments.split(" ", -1)).assertSucceeded().out())
                .containsPattern("Example:\n  .*bluejay ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    run -n 2 --node 2 -- true           | did you mean --nodes?
                    run -n 0 -- true                    | '0' is not a number from 1
                    run -n 2                            | PROGRAM
                    run -n 2 --mode sometimes -- true   | sometimes
                    run -n 2 --transport pigeon -- true | pigeon
                    run -n 2 --staging 1KiB -- true     | is not from 64 KiB to 8 GiB
                    run -n 2 -- ./no-such-program       | cannot run ./no-such-program: there is no such program
                    run -n 2 --dry-run -- true          | --dry-run is for real machines
                    run -np 2 -xterm 0 true             | '-xterm'
                    run -np 2 -ppn 1 true               | -ppn is no option of mpirun
                    run -np 3 -H localhost:2 true       | -H gives slots for only 2 of 3
                    run -H localhost:4 --map-by ppr:1:socket true | give -n RANKS, since only mpirun
                    run -np 2 -H a,b true               | name the hosts' DPUs
                    run -np 2 --npersocket 1 true       | --npersocket needs nodes that mpirun can tell apart
                    run -n 2 --mpirun-args=--host=a pwd | --host=a cannot be passed to mpirun on emulated nodes
                    run -n 1 --mode off -x BLUEJAY_MODE=auto true | --mode contradicts the BLUEJAY_MODE
                    run -n 1 true : -n 1 ./absent       | cannot run ./absent
                    profile -n 2                        | give -n RANKS and a PROGRAM
                    profile -- true                     | give -n RANKS
                    profile --from nowhere              | there is no such folder
                    profile --from . -n 2               | --from runs nothing
                    profile -n 1 --plot no/p.svg -- true | its folder does not exist
                    bench --nodes 2 --hostfile h        | --nodes is for emulated nodes
                    bench --sizes 1KiB,large            | 'large' is not a size
                    bench --sizes 2GiB                  | under 2 GiB
                    serve                               | BLUEJAY_SECRET is not set
                    serve --classic --lanes 2           | leave out --lanes
                    serve --port 65536                  | is not a number from 1 to 65535
                    serve --ofi-provider pigeon         | no usable provider 'pigeon'
                    run -n 2 --device pigeon -- true    | there is no RDMA device 'pigeon'; this machine has
                    bench --interface pigeon            | there is no interface 'pigeon'; this machine has
                    rnu                                 | rnu
                    """)
    void answersAMistakeWithOneLine(String arguments, String cause) {
        Result result = Launch.command(arguments.split(" ", -1));

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).startsWith("bluejay: ").contains(cause).hasLineCount(1);
    }

    @Test
    void demonstratesATranspose() {
        Result result = Launch.of(4, 2)
                .options("--mode", "always", "--no-preload")
                .program("java", "examples/Transpose.java")
                .run();

        assertThat(result.assertAllOffloaded().out()).contains("right on 4 of 4 ranks", "arrived on 4 of 4 ranks");
    }
}
