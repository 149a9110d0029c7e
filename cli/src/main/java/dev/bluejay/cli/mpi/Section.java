package dev.bluejay.cli.mpi;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.shell.RawText;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One of the programs that colons join on a command line, with what stands before it.
 *
 * @param ranks only a program that is alone may have no number
 * @param hosts those of its {@code -H}
 * @param options for the launcher, as the user wrote them
 */
public record Section(OptionalInt ranks, List<Host> hosts, List<String> options, List<String> command) {
    /** A program with no options. */
    public static Section of(List<String> command) {
        return new Section(OptionalInt.empty(), List.of(), List.of(), command);
    }

    public Section with(List<String> otherOptions) {
        return new Section(ranks, hosts, otherOptions, command);
    }

    /** Where its ranks start, from the launcher's own folder. */
    public Path folder() {
        return RawText.path(new Arguments(options).values("wdir|wd").reduce("", (_, last) -> last));
    }

    /** The value that its options give to a variable. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(MpirunOption.variablesSetBy(options).get(name));
    }
}
