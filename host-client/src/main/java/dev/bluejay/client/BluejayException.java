package dev.bluejay.client;

/** A call could not be offloaded, or has failed. The message gives the cause, and the rank where it lay. */
public final class BluejayException extends RuntimeException {
    private static final long serialVersionUID = 1;

    BluejayException(String message) {
        super(message);
    }

    BluejayException(Exception cause) {
        super(cause.getMessage(), cause);
    }
}
