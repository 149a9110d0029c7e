package dev.bluejay.cli.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One line on a terminal that says what is being measured. Anywhere else it says nothing. */
final class Progress implements AutoCloseable {
    private static final String ERASE_LINE = "\r\033[K";

    private final boolean terminal = isTerminal();

    void show(String state) {
        if (terminal) {
            System.err.print(ERASE_LINE + state);
            System.err.flush();
        }
    }

    /** Prints a line that stays. */
    void say(String line) {
        show("");
        System.err.println(line);
    }

    @Override
    public void close() {
        show("");
    }

    /** System.console() speaks only for input and output, and output is often redirected. */
    private static boolean isTerminal() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts/|tty|console).*");
        } catch (IOException _) {
            return false;
        }
    }
}
