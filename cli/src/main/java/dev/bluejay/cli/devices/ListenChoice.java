package dev.bluejay.cli.devices;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * Where a server listens, and why.
 *
 * @param listeners hosts come to the first, and their further lanes take turns at all
 */
public record ListenChoice(TransportChoice transport, List<ListenAddress> listeners, String reason) {
    /** One line for the log. */
    public String describe() {
        String text = "transport " + transport.provider() + " (" + transport.reason() + ")";
        return listeners.isEmpty() ? text : text + " at " + describeListeners() + ": " + reason;
    }

    public String describeListeners() {
        return listeners.stream().map(ListenAddress::describe).collect(joining(" and "));
    }
}
