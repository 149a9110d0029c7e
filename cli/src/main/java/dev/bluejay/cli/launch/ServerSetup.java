package dev.bluejay.cli.launch;

import java.util.ArrayList;
import java.util.List;

/**
 * How a run's servers are set up.
 *
 * @param reason why that provider
 */
public record ServerSetup(String provider, String reason, long stagingBytes, boolean verbose) {
    public String describe() {
        return "transport " + provider + " (" + reason + ")";
    }

    /** The options that give {@code bluejay serve} this set-up. */
    List<String> options() {
        List<String> options =
                new ArrayList<>(List.of("--transport", provider, "--staging", Long.toString(stagingBytes)));
        if (verbose) {
            options.add("--verbose");
        }
        return options;
    }
}
