package dev.bluejay.cli.site;

/** One of a run's two MPI jobs. */
public enum Role {
    HOSTS,
    SERVERS
}
