package dev.bluejay.cli.devices;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A report as one JSON object. Every field is always there, and null if it is unknown or does not apply. */
public record DeviceReportJson(
        List<Port> rdmaPorts,
        Libfabric libfabric,
        List<Nic> interfaces,
        Serve serveOnOneMachine,
        Serve serveAcrossMachines) {
    private static final PciLocation NOWHERE = new PciLocation(List.of(), null);

    record Port(
            String device,
            int port,
            String state,
            String linkLayer,
            @Nullable Integer speedMbps,
            @JsonUnwrapped PciLocation pci,
            List<Nic> interfaces,
            List<Gid> gids,
            @Nullable Listener wouldUse,
            @Nullable String problem) {}

    record Nic(
            String name,
            String state,
            String linkLayer,
            @Nullable Integer speedMbps,
            @Nullable Integer mtu,
            List<String> addresses,
            @JsonUnwrapped PciLocation pci,
            @Nullable String problem) {}

    record Listener(
            String address,
            @JsonProperty("interface") String nic,
            @Nullable Rdma rdma) {}

    record Rdma(String device, int port, Gid gid, String reason) {}

    record Serve(
            String transport,
            String reason,
            List<Listener> listeners,
            @Nullable String problem) {}

    public static String render(DeviceReport report) {
        DeviceReportJson json = new DeviceReportJson(
                report.machine().ports().stream().map(DeviceReportJson::port).toList(),
                report.libfabric(),
                nics(report.machine().interfaces()),
                serve(report.defaultChoice(false)),
                serve(report.defaultChoice(true)));
        ObjectMapper mapper = new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
        return mapper.valueToTree(json).toPrettyString() + "\n";
    }

    private static Port port(RdmaPort port) {
        return new Port(
                port.device(),
                port.number(),
                port.state(),
                port.linkLayer(),
                port.speedMbps(),
                Objects.requireNonNullElse(port.pci(), NOWHERE),
                nics(port.interfaces()),
                port.gids(),
                port.best().map(DeviceReportJson::listener).orElse(null),
                port.problem().orElse(null));
    }

    private static List<Nic> nics(List<NetInterface> interfaces) {
        return interfaces.stream()
                .map(nic -> new Nic(
                        nic.name(),
                        nic.state().name().toLowerCase(Locale.ROOT),
                        nic.linkLayer(),
                        nic.speedMbps(),
                        nic.mtu(),
                        nic.addresses().stream().map(Addresses::format).toList(),
                        Objects.requireNonNullElse(nic.pci(), NOWHERE),
                        nic.problem().orElse(null)))
                .toList();
    }

    private static Listener listener(ListenAddress address) {
        ListenAddress.Rdma rdma = address.rdma();
        return new Listener(
                address.host(),
                address.nic().name(),
                rdma == null ? null : new Rdma(rdma.port().device(), rdma.port().number(), rdma.gid(), rdma.reason()));
    }

    private static Serve serve(DeviceReport.DefaultChoice serve) {
        TransportChoice transport = serve.choice().transport();
        List<Listener> listeners = serve.choice().listeners().stream()
                .map(DeviceReportJson::listener)
                .toList();
        return new Serve(transport.provider(), transport.reason(), listeners, serve.problem());
    }
}
