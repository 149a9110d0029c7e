package dev.bluejay.cli.launch;

/** Which calls are offloaded: those where it pays, all that can be, or none. */
public enum Mode {
    AUTO,
    ALWAYS,
    OFF
}
