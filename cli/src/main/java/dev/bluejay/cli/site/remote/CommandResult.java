package dev.bluejay.cli.site.remote;

import java.util.List;
import java.util.OptionalInt;

/**
 * What came of a command on another machine.
 *
 * @param status none if the machine could not be reached, or did not answer in time
 * @param lines the command's output and errors, or else why there is no status
 */
public record CommandResult(RemoteMachine machine, OptionalInt status, List<String> lines) {
    public boolean succeeded() {
        return status.equals(OptionalInt.of(0));
    }

    /** One line that names the machine. The action is what the command was for, such as "run Bluejay". */
    public String describeFailure(String action) {
        String text = String.join(" ", lines).strip().replaceAll("\\p{Cntrl}", "?");
        return status.isEmpty()
                ? "cannot reach " + machine.describe() + ": " + text
                : "cannot " + action + " on " + machine.describe() + ": " + text;
    }
}
