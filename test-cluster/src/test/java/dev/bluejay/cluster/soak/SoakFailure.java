package dev.bluejay.cluster.soak;

/** A verdict against the product. The first one ends the soak. */
final class SoakFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    SoakFailure(String reason) {
        super(reason);
    }
}
