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
        return with(new TransportSetup(transport.choice(), transport.options().withLanes(lanes)));
    }

    ServerSetup with(TransportSetup changed) {
        return new ServerSetup(changed, stagingBytes, peerTimeout, verbose, telemetry);
    }

    /** Whether the user has asked for something that the servers put out, and so expects it for the whole run. */
    boolean isObserved() {
        return verbose || telemetry.asksForAnything();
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
