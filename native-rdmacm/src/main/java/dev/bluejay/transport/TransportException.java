package dev.bluejay.transport;

/** A transport could not be set up. The message is written for the user. */
public final class TransportException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean shortOfMemory;

    public TransportException(String message) {
        this(message, false);
    }

    public TransportException(String message, boolean shortOfMemory) {
        super(message);
        this.shortOfMemory = shortOfMemory;
    }

    /** Whether asking for less memory might succeed. */
    public boolean isShortOfMemory() {
        return shortOfMemory;
    }
}
