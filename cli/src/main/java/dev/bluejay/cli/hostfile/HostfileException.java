package dev.bluejay.cli.hostfile;

/** A mistake in what the user has said about hosts and DPUs. The message says where. */
public final class HostfileException extends RuntimeException {
    private static final long serialVersionUID = 1;

    HostfileException(String origin, String problem) {
        super(origin + ": " + problem);
    }
}
