package dev.bluejay.cli.shell;

import java.io.IOException;
import java.util.List;

/** A run cannot start or go on. The message is written for the user, with a line for each problem. */
public final class LaunchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Something that reads, writes or starts a process. */
    public interface IoCall<T> {
        T call() throws IOException;
    }

    public LaunchException(String message) {
        super(message);
    }

    public LaunchException(List<String> problems) {
        super(String.join("\n", problems));
    }

    public LaunchException(String action, Exception cause) {
        super("cannot " + action + ": " + cause.getMessage(), cause);
    }

    /** Makes the call. If that fails, the message is "cannot ACTION", with the reason. */
    public static <T> T attempt(String action, IoCall<T> call) {
        try {
            return call.call();
        } catch (IOException e) {
            throw new LaunchException(action, e);
        }
    }

    public List<String> problems() {
        return String.valueOf(getMessage()).lines().toList();
    }
}
