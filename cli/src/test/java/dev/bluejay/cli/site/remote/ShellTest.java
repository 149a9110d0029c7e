package dev.bluejay.cli.site.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShellTest {
    private static final Duration DEADLINE = Duration.ofSeconds(30);
    private static final RemoteMachine HERE = new RemoteMachine(
            Role.HOSTS,
            "localhost",
            "hosts:1",
            new Software(new Installation(Path.of("/opt"), Path.of("java")), "mpirun", List.of()));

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

        try (RemoteShell shell = new RemoteShell(HERE, Ssh.DEFAULT)) {
            assertThat(shell.run(Shell.quote(command), DEADLINE).lines()).isEqualTo(words);
            assertThat(shell.run("printf unended >&2; (exit 3)", DEADLINE))
                    .isEqualTo(new CommandResult(HERE, OptionalInt.of(3), List.of("unended")));
        }
    }

    @Test
    void givesUpOnACommandThatDoesNotEnd() {
        try (RemoteShell shell = new RemoteShell(HERE, Ssh.DEFAULT)) {
            assertThat(shell.run("sleep 600", Duration.ofSeconds(1)).describeFailure("sleep"))
                    .isEqualTo("cannot reach host localhost (hosts:1): no answer in 1 s");
        }
    }
}
