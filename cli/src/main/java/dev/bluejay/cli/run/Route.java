package dev.bluejay.cli.run;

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
        return Choices.fromEnvironment(VARIABLE, AUTO, "auto, staged or direct");
    }
}
