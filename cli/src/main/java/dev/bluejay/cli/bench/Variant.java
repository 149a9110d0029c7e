package dev.bluejay.cli.bench;

/** A way to do an alltoall. The C program knows the first three by these names. OPEN_MPI stands for the hosts' MPI,
 * whichever that is, since readers of JSON and CSV know it so. */
enum Variant implements Keyed {
    OPEN_MPI("%s"),
    PROGRESS_THREAD("progress thread"),
    BLUEJAY("Bluejay"),
    BLUEJAY_ONE_LANE("Bluejay, 1 lane"),
    BLUEJAY_STAGED("Bluejay, staged"),
    BLUEJAY_DIRECT("Bluejay, direct"),
    /** MPI in the run that measures one of those two. It has no row. */
    OPEN_MPI_AGAIN("%s"),
    OPEN_MPI_JAVA("Open MPI, Java"),
    BLUEJAY_JAVA("Bluejay, Java");

    private final String label;

    Variant(String label) {
        this.label = label;
    }

    String label(String mpi) {
        return label.replace("%s", mpi);
    }

    boolean isBaseline() {
        return this == baseline();
    }

    /** What its ratios are relative to: mostly MPI's own, as measured in the same run. */
    Variant baseline() {
        return switch (this) {
            case OPEN_MPI, PROGRESS_THREAD, BLUEJAY -> OPEN_MPI;
            case BLUEJAY_ONE_LANE -> BLUEJAY;
            case BLUEJAY_STAGED, BLUEJAY_DIRECT, OPEN_MPI_AGAIN -> OPEN_MPI_AGAIN;
            case OPEN_MPI_JAVA, BLUEJAY_JAVA -> OPEN_MPI_JAVA;
        };
    }
}
