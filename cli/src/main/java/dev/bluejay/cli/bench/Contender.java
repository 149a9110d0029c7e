package dev.bluejay.cli.bench;

/** A way to do a non-blocking alltoall. */
enum Contender {
    OPEN_MPI("Open MPI"),
    JAVA_CLIENT("Bluejay");

    private final String label;

    Contender(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }
}
