package dev.bluejay.cli.run;

import java.util.Locale;

/** Which calls are offloaded: those where it pays, all that can be, or none. */
public enum Mode {
    AUTO,
    ALWAYS,
    OFF;

    /** As users write it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Mode fromEnvironment() {
        return Choices.fromEnvironment("BLUEJAY_MODE", AUTO, "auto, always or off");
    }
}
