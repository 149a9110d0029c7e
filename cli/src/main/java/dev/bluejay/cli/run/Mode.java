package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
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
        String name = System.getenv().getOrDefault("BLUEJAY_MODE", "");
        try {
            return name.isEmpty() ? AUTO : valueOf(name.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException _) {
            throw new LaunchException("BLUEJAY_MODE is '" + name + "', but must be auto, always or off");
        }
    }
}
