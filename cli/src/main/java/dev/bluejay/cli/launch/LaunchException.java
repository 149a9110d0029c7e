package dev.bluejay.cli.launch;

/** A run cannot start or go on. The message is written for the user. */
public final class LaunchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LaunchException(String message) {
        super(message);
    }

    public LaunchException(String action, Exception cause) {
        super("cannot " + action + ": " + cause.getMessage(), cause);
    }
}
