package dev.bluejay.server.sim;

/** A broken invariant. It ends the run. */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    Violation(String message) {
        super(message);
    }
}
