package dev.bluejay.cli.run;

import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.devices.TransportOptions;

/** How hosts reach their servers. The launcher settles the transport, and each server chooses its own addresses. */
public record TransportSetup(TransportChoice choice, TransportOptions options) {
    /** The transport that the options settle, or else the fallback. */
    public static TransportSetup of(TransportOptions options, TransportChoice fallback) {
        return new TransportSetup(options.transportOr(() -> fallback), options);
    }

    /** As in an address, such as {@code rdmacm} or {@code ofi+tcp}. */
    public String provider() {
        return choice.provider();
    }

    public int lanes() {
        return options.laneCount();
    }

    public String describe() {
        return "transport " + provider() + " (" + choice.reason() + ")" + describeLanes();
    }

    /** Says nothing of a single one. */
    public String describeLanes() {
        return lanes() > 1 ? ", " + lanes() + " lanes" : "";
    }
}
