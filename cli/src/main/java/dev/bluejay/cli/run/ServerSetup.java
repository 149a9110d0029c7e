package dev.bluejay.cli.run;

import dev.bluejay.cli.status.TelemetryOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** How a run's servers are set up. */
public record ServerSetup(
        TransportSetup transport,
        long stagingBytes,
        Duration peerTimeout,
        boolean verbose,
        TelemetryOptions telemetry) {
    public ServerSetup withLanes(int lanes) {
        TransportSetup changed =
                new TransportSetup(transport.choice(), transport.options().withLanes(lanes));
        return new ServerSetup(changed, stagingBytes, peerTimeout, verbose, telemetry);
    }

    /** The options that give {@code bluejay serve} this set-up. */
    public List<String> options() {
        String[] names = transport.provider().split("\\+", 2);
        List<String> options = new ArrayList<>(List.of(
                "--transport=" + names[0],
                "--lanes=" + transport.lanes(),
                "--staging=" + stagingBytes,
                "--peer-timeout=" + peerTimeout.toSeconds()));
        if (names.length > 1) {
            options.add("--ofi-provider=" + names[1]);
        }
        transport.options().devices().forEach(device -> options.add("--device=" + device));
        transport.options().interfaces().forEach(name -> options.add("--interface=" + name));
        options.addAll(telemetry.options());
        if (verbose) {
            options.add("--verbose");
        }
        return options;
    }
}
