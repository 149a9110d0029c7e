package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
import java.util.Locale;

/** How offloaded bytes travel: as suits each call, through the servers' alltoall, or read from every host. */
public enum Route {
    AUTO,
    STAGED,
    DIRECT;

    static final String VARIABLE = "BLUEJAY_ROUTE";

    /** As users write it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Route fromEnvironment() {
        String name = System.getenv().getOrDefault(VARIABLE, "");
        try {
            return name.isEmpty() ? AUTO : valueOf(name.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException _) {
            throw new LaunchException(VARIABLE + " is '" + name + "', but must be auto, staged or direct");
        }
    }
}
