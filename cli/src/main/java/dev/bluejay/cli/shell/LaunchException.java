package dev.bluejay.cli.shell;

import java.util.List;

/** A run cannot start or go on. The message is written for the user, with a line for each problem. */
public final class LaunchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LaunchException(String message) {
        super(message);
    }

    public LaunchException(List<String> problems) {
        super(String.join("\n", problems));
    }

    public LaunchException(String action, Exception cause) {
        super("cannot " + action + ": " + cause.getMessage(), cause);
    }

    public List<String> problems() {
        return String.valueOf(getMessage()).lines().toList();
    }
}
