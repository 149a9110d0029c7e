package dev.bluejay.cli.bench;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** One line on a terminal that says what is being measured. Anywhere else it says nothing. */
final class Progress implements AutoCloseable {
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintStream err;
    private final boolean terminal;

    Progress(PrintStream err, boolean terminal) {
        this.err = err;
        this.terminal = terminal;
    }

    static Progress onStandardError() {
        // System.console() speaks only for input and output, and output is often redirected.
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return new Progress(System.err, device.matches("/dev/(pts/|tty|console).*"));
        } catch (IOException _) {
            return new Progress(System.err, false);
        }
    }

    void show(String state) {
        if (terminal) {
            err.print(ERASE_LINE + state);
            err.flush();
        }
    }

    /** Prints a line that stays. */
    void say(String line) {
        show("");
        err.println(line);
    }

    @Override
    public void close() {
        show("");
    }
}
