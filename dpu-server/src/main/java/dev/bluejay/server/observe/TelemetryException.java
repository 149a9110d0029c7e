package dev.bluejay.server.observe;

/** The view that the user has asked for cannot be had. The message says why, and what to do. */
public final class TelemetryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public TelemetryException(String message) {
        super(message);
    }
}
