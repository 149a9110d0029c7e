package dev.bluejay.cli.launch;

/** Where a run's ranks and servers go. */
public sealed interface Cluster permits EmulatedCluster, RemoteCluster {
    int ranks();

    /** What the ranks are started with. */
    Software hostSoftware();

    String describe();
}
