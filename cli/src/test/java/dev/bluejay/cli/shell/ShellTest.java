package dev.bluejay.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShellTest {
    private static final Duration DEADLINE = Duration.ofSeconds(30);
    private static final List<String> HERE = Shell.concat(Ssh.toThisMachine(), List.of("/bin/sh"));

    @Test
    void splitsAtBlanksOutsideQuotes() {
        assertThat(Shell.split(" --mca a 'b  c' -x D=\"it's $e\" '' "))
                .containsExactly("--mca", "a", "b  c", "-x", "D=it's $e", "");
        assertThatThrownBy(() -> Shell.split("-x 'open")).hasMessageContaining("not closed");
    }

    @Test
    void getsWordsThroughAShellAsText() {
        List<String> words = List.of("it's", "", "$HOME `id` $(id)", "a=b", "*", "~", "\\n", "}", "#", "; exit");
        List<String> command =
                Stream.concat(Stream.of("printf", "%s\\n"), words.stream()).toList();

        try (RemoteShell shell = new RemoteShell(HERE)) {
            assertThat(shell.run(Shell.quote(command), DEADLINE).lines()).isEqualTo(words);
            assertThat(shell.run("printf unended >&2; (exit 3)", DEADLINE))
                    .isEqualTo(new CommandResult(OptionalInt.of(3), List.of("unended")));
        }
    }

    @Test
    void givesUpOnACommandThatDoesNotEnd() {
        try (RemoteShell shell = new RemoteShell(HERE)) {
            assertThat(shell.run("sleep 600", Duration.ofSeconds(1))
                            .describeFailure("sleep", "host localhost (hosts:1)"))
                    .isEqualTo("cannot reach host localhost (hosts:1): no answer in 1 s");
        }
    }
}
