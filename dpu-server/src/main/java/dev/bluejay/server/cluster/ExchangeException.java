package dev.bluejay.server.cluster;

/** The servers' MPI has failed. No server can go on after that. */
public final class ExchangeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ExchangeException(String message) {
        super(message);
    }

    public ExchangeException(String action, Throwable cause) {
        super("cannot " + action + ": " + cause.getMessage(), cause);
    }
}
