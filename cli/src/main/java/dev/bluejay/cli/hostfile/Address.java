package dev.bluejay.cli.hostfile;

import java.net.InetAddress;
import java.util.Optional;
import java.util.regex.Pattern;

/** Judges an address by its form alone. */
final class Address {
    private static final Pattern IPV4 = Pattern.compile("[0-9]+(\\.[0-9]+){3}");

    /** No top-level domain is a number, so these are IPv4 addresses, or slips in one. */
    private static final Pattern LIKE_IPV4 = Pattern.compile("[0-9.]+|([0-9]+\\.){3}[^.]*");

    private static final Pattern WITH_PORT = Pattern.compile("([^:]+|\\[.*]):[0-9]+");
    private static final Pattern SCOPE = Pattern.compile("%[\\w.-]+(?=]?$)");

    private Address() {}

    /** Refuses what no server could listen at. It may be a name. */
    static void check(String text, String origin) {
        Optional<InetAddress> literal =
                IPV4.matcher(text).matches() || text.contains(":") ? parse(text) : Optional.empty();
        boolean isName = MachineName.isValid(text)
                && !text.contains("..")
                && !LIKE_IPV4.matcher(text).matches();
        if (literal.isEmpty() && !isName) {
            String hint = WITH_PORT.matcher(text).matches()
                    ? "; leave out the port, which its servers choose"
                    : " such as 192.0.2.1, 2001:db8::1 or a name";
            throw new HostfileException(origin, MachineName.show(text) + " is not an address" + hint);
        }
        if (literal.filter(ip -> ip.isAnyLocalAddress() || ip.isMulticastAddress())
                .isPresent()) {
            throw new HostfileException(origin, MachineName.show(text) + " is not the address of one machine");
        }
    }

    static boolean isIpv6(String text) {
        return text.indexOf(':') != text.lastIndexOf(':') && parse(text).isPresent();
    }

    /** A scope names an interface of another machine, and Java would look for it here. */
    private static Optional<InetAddress> parse(String text) {
        try {
            return Optional.of(InetAddress.ofLiteral(SCOPE.matcher(text).replaceFirst("")));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
