package dev.bluejay.cli.devices;

/**
 * A transport, and why.
 *
 * @param provider as in an address, such as {@code rdmacm} or {@code ofi+tcp}
 */
public record TransportChoice(String provider, String reason) {}
