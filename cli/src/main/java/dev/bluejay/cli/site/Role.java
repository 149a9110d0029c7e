package dev.bluejay.cli.site;

/** What the processes of one of a run's two mpiruns are, and so what their machines are for. */
public enum Role {
    HOSTS,
    SERVERS
}
