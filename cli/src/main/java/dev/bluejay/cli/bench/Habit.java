package dev.bluejay.cli.bench;

/** How a program calls alltoall in a loop. Work and delay each take as long as the host MPI's call alone. */
public enum Habit implements Keyed {
    WAITS("MPI_Ialltoall, waited for at once"),
    OVERLAPS("MPI_Ialltoall, then as much work as it takes"),
    BLOCKS("MPI_Alltoall"),
    V_WAITS("MPI_Ialltoallv, waited for at once"),
    V_OVERLAPS("MPI_Ialltoallv, then as much work as it takes"),
    LATE_RANK("MPI_Ialltoall, waited for at once; one rank is a call's time late");

    private final String description;

    Habit(String description) {
        this.description = description;
    }

    String description() {
        return description;
    }
}
