package dev.bluejay.cli.shell;

import java.util.List;
import java.util.OptionalInt;

/**
 * What came of a command in a {@link RemoteShell}.
 *
 * @param status none if the machine could not be reached, or did not answer in time
 * @param lines the command's output and errors, or else why there is no status
 */
public record CommandResult(OptionalInt status, List<String> lines) {
    public boolean succeeded() {
        return status.equals(OptionalInt.of(0));
    }

    /** One line. The action is what the command was for, such as "run Bluejay". */
    public String describeFailure(String action, String machine) {
        String text = String.join(" ", lines).strip().replaceAll("\\p{Cntrl}", "?");
        return "cannot " + (status.isEmpty() ? "reach " : action + " on ") + machine + ": " + text;
    }
}
