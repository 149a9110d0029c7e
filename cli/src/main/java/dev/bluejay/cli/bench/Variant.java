package dev.bluejay.cli.bench;

import java.util.List;

/**
 * A way to do a collective. The C program knows the first five by these names. OPEN_MPI stands for the hosts' MPI,
 * whichever that is, since readers of JSON and CSV know it so.
 */
enum Variant implements Keyed {
    OPEN_MPI("%s"),
    /** Its broadcast, told to take the chain algorithm. */
    OPEN_MPI_CHAIN("%s, chain"),
    PROGRESS_THREAD("progress thread"),
    BLUEJAY("Bluejay"),
    BLUEJAY_PERSISTENT("Bluejay, persistent"),
    BLUEJAY_ONE_LANE("Bluejay, 1 lane"),
    BLUEJAY_STAGED("Bluejay, staged"),
    BLUEJAY_DIRECT("Bluejay, direct"),
    /** MPI in the run that measures one of those two. It has no row, nor has its chain. */
    OPEN_MPI_AGAIN("%s"),
    OPEN_MPI_CHAIN_AGAIN("%s, chain"),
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
        return baselines().contains(this);
    }

    boolean hasRow() {
        return this != OPEN_MPI_AGAIN && this != OPEN_MPI_CHAIN_AGAIN;
    }

    /**
     * What its ratios are relative to: mostly MPI's own, as measured in the same run. Of two the better counts, and the
     * first reports the work.
     */
    List<Variant> baselines() {
        return switch (this) {
            case OPEN_MPI, OPEN_MPI_CHAIN, PROGRESS_THREAD, BLUEJAY, BLUEJAY_PERSISTENT ->
                List.of(OPEN_MPI, OPEN_MPI_CHAIN);
            case BLUEJAY_ONE_LANE -> List.of(BLUEJAY);
            case BLUEJAY_STAGED, BLUEJAY_DIRECT, OPEN_MPI_AGAIN, OPEN_MPI_CHAIN_AGAIN ->
                List.of(OPEN_MPI_AGAIN, OPEN_MPI_CHAIN_AGAIN);
            case OPEN_MPI_JAVA, BLUEJAY_JAVA -> List.of(OPEN_MPI_JAVA);
        };
    }
}
