package dev.bluejay.cli.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Passes on what servers and their mpirun print. Where a failure is to cost only one warning, it is terse: it holds
 * back what comes before they listen, and drops what follows the loss of one.
 */
final class ServersLog {
    private static final String PREFIX = "bluejay: ";
    private static final int MOST_HELD_LINES = 1000;
    private static final int MOST_QUOTED_LINES = 3;

    private enum State {
        HOLDING,
        PASSING,
        DROPPING
    }

    private final boolean terse;
    private final List<String> held = new ArrayList<>();
    private State state;

    ServersLog(boolean terse) {
        this.terse = terse;
        state = terse ? State.HOLDING : State.PASSING;
    }

    synchronized void add(String line) {
        if (state == State.PASSING) {
            System.err.println(line);
        } else if (state == State.HOLDING && held.size() < MOST_HELD_LINES) {
            held.add(line);
        }
    }

    synchronized void onListening() {
        if (state == State.HOLDING) {
            state = State.PASSING;
            held.forEach(System.err::println);
        }
    }

    /** While it holds back, the cause of a failed start may still be on its way. */
    synchronized void onEnd() {
        if (terse && state == State.PASSING) {
            state = State.DROPPING;
        }
    }

    /** A server's own reason for not starting, or else the last that anything said. */
    synchronized Optional<String> findCause() {
        List<String> said = held.stream()
                .map(String::strip)
                .filter(line -> line.matches(".*\\p{L}.*") && !line.startsWith("at "))
                .distinct()
                .toList();
        List<String> last = said.subList(Math.max(0, said.size() - MOST_QUOTED_LINES), said.size());
        return said.stream()
                .filter(line -> line.contains(PREFIX))
                .map(line -> line.substring(line.indexOf(PREFIX) + PREFIX.length()))
                .findFirst()
                .or(() -> Optional.of(String.join(" ", last)).filter(text -> !text.isEmpty()));
    }
}
