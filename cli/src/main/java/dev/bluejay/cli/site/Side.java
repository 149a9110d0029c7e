package dev.bluejay.cli.site;

/** One of a run's two MPI jobs. */
public enum Side {
    HOSTS,
    SERVERS
}
