package dev.bluejay.transport;

/** A transport could not be set up. The message is written for the user. */
public final class TransportException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public TransportException(String message) {
        super(message);
    }
}
