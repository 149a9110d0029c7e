package dev.bluejay.cli.run;

import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.status.View;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How a run's servers are set up. The launcher settles the transport, and each server chooses its own addresses.
 *
 * @param provider as in an address, such as {@code rdmacm} or {@code ofi+tcp}
 * @param reason why that provider
 */
public record ServerSetup(
        String provider,
        String reason,
        TransportOptions transportOptions,
        long stagingBytes,
        Duration peerTimeout,
        boolean verbose,
        View view) {
    /**
     * This set-up for servers that their hosts reach over a network: on {@code ofi} and these interfaces, with a lane
     * for each, except where the user has asked otherwise.
     */
    public ServerSetup across(List<String> interfaces) {
        TransportChoice transport =
                transportOptions.transportOr(() -> TransportChoice.overSockets("hosts come over a network"));
        return new ServerSetup(
                transport.provider(),
                transport.reason(),
                transportOptions.withDefaultInterfaces(interfaces),
                stagingBytes,
                peerTimeout,
                verbose,
                view);
    }

    public ServerSetup withLanes(int lanes) {
        TransportOptions changed = new TransportOptions(
                transportOptions.transport(),
                transportOptions.ofiProvider(),
                transportOptions.devices(),
                transportOptions.interfaces(),
                transportOptions.addresses(),
                lanes);
        return new ServerSetup(provider, reason, changed, stagingBytes, peerTimeout, verbose, view);
    }

    public int lanes() {
        return transportOptions.laneCount();
    }

    public String describe() {
        return "transport " + provider + " (" + reason + ")" + (lanes() > 1 ? ", " + lanes() + " lanes" : "");
    }

    /** The options that give {@code bluejay serve} this set-up. */
    public List<String> options() {
        String[] names = provider.split("\\+", 2);
        List<String> options = new ArrayList<>(List.of(
                "--transport=" + names[0],
                "--lanes=" + lanes(),
                "--staging=" + stagingBytes,
                "--peer-timeout=" + peerTimeout.toSeconds()));
        if (names.length > 1) {
            options.add("--ofi-provider=" + names[1]);
        }
        transportOptions.devices().forEach(device -> options.add("--device=" + device));
        transportOptions.interfaces().forEach(name -> options.add("--interface=" + name));
        options.addAll(view.options());
        if (verbose) {
            options.add("--verbose");
        }
        return options;
    }
}
