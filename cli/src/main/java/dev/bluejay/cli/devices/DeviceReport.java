package dev.bluejay.cli.devices;

import dev.bluejay.transport.TransportException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that {@code bluejay devices} shows. */
public record DeviceReport(Machine machine, Libfabric libfabric) {
    /**
     * What {@code bluejay serve} would do with no options.
     *
     * @param problem why it would not start; the choice then has no listeners
     */
    public record DefaultChoice(
            ListenChoice choice, @Nullable String problem) {}

    /** Foretells the choice for hosts that are on other machines, or on this one. */
    public DefaultChoice defaultChoice(boolean apart) {
        Chooser chooser = new Chooser(machine, TransportOptions.NONE);
        TransportChoice transport = chooser.transport(apart);
        try {
            transport.ofiProvider().ifPresent(libfabric::require);
            return new DefaultChoice(chooser.addresses(transport), null);
        } catch (TransportException e) {
            return new DefaultChoice(new ListenChoice(transport, List.of(), ""), e.getMessage());
        }
    }
}
