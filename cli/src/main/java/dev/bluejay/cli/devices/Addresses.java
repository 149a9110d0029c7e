package dev.bluejay.cli.devices;

import dev.bluejay.transport.TransportException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** IP addresses as people write them. */
final class Addresses {
    private static final Pattern ZERO_GROUPS = Pattern.compile("(^|:)0(:0)+(:|$)");

    private Addresses() {}

    /** The short form that {@code ip addr} prints, with no scope. */
    static String format(InetAddress address) {
        String text = address.getHostAddress().replaceFirst("%.*", "");
        if (address instanceof Inet4Address) {
            return text;
        }
        Comparator<MatchResult> byGroups =
                Comparator.comparingInt(run -> run.group().replace(":", "").length());
        return ZERO_GROUPS
                .matcher(text)
                .results()
                .max(byGroups)
                .map(run -> text.substring(0, run.start()) + "::" + text.substring(run.end()))
                .orElse(text);
    }

    /** What a literal or a host's name stands for. */
    static List<InetAddress> resolve(String text) {
        try {
            // Java takes an empty name for loopback.
            if (!text.isBlank()) {
                return List.of(InetAddress.getAllByName(text));
            }
        } catch (UnknownHostException _) {
            // The resolver's message only repeats the text.
        }
        throw new TransportException(
                "'" + text + "' is neither an IP address nor a known host's name; a port goes in --port");
    }
}
