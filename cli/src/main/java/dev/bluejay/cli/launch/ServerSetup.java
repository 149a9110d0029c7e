package dev.bluejay.cli.launch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How a run's servers are set up.
 *
 * @param provider as in an address, such as {@code rdmacm} or {@code ofi+tcp}
 * @param reason why that provider
 */
public record ServerSetup(
        String provider, String reason, int lanes, long stagingBytes, Duration peerTimeout, boolean verbose) {
    public String describe() {
        return "transport " + provider + " (" + reason + ")" + (lanes > 1 ? ", " + lanes + " lanes" : "");
    }

    /** The options that give {@code bluejay serve} this set-up. */
    List<String> options() {
        String[] names = provider.split("\\+", 2);
        List<String> options = new ArrayList<>(List.of(
                "--transport=" + names[0],
                "--lanes=" + lanes,
                "--staging=" + stagingBytes,
                "--peer-timeout=" + peerTimeout.toSeconds()));
        if (names.length > 1) {
            options.add("--ofi-provider=" + names[1]);
        }
        if (verbose) {
            options.add("--verbose");
        }
        return options;
    }
}
