package dev.bluejay.protocol;

/** A peer sent something that breaks the protocol. */
public final class ProtocolException extends Exception {
    private static final long serialVersionUID = 1;

    private final String reason;

    public ProtocolException(String reason) {
        this.reason = reason;
    }

    @Override
    public String getMessage() {
        return reason;
    }
}
