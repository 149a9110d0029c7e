package dev.bluejay.cli.devices;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a port's GID table.
 *
 * @param value as sysfs writes it, in eight groups of four digits
 * @param type {@code RoCE v1}, {@code RoCE v2}, {@code InfiniBand} or {@code iWARP}
 * @param interfaceName the network device behind it
 */
public record Gid(
        int index,
        String value,
        String type,
        @JsonProperty("interface") @Nullable String interfaceName) {
    static final String ROCE_V1 = "RoCE v1";
    static final String ROCE_V2 = "RoCE v2";
    static final String INFINIBAND = "InfiniBand";
    static final String IWARP = "iWARP";

    /**
     * Whether this entry belongs to an interface. An IPoIB address ends in its port's GUID, as the GID does, and an
     * iWARP GID starts with the MAC address.
     */
    boolean belongsTo(NetInterface nic) {
        String digits = value.replace(":", "");
        String link = nic.linkAddress().replace(":", "");
        return switch (type) {
            case INFINIBAND -> link.endsWith(digits.substring(digits.length() / 2));
            case IWARP ->
                nic.name().equals(interfaceName) || (!nic.isLoopback() && link.equals(digits.substring(0, 12)));
            default -> nic.name().equals(interfaceName);
        };
    }

    /** A RoCE GID is an IP address, and IPv4 ones are mapped into IPv6. */
    boolean holds(InetAddress address) {
        return InetAddress.ofLiteral(value).equals(address);
    }

    boolean isRoce() {
        return type.equals(ROCE_V1) || type.equals(ROCE_V2);
    }
}
