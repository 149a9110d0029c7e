package dev.bluejay.cli.launch;

/** One of a run's two MPI jobs. */
public enum Side {
    HOSTS,
    SERVERS
}
