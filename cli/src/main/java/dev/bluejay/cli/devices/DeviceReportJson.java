package dev.bluejay.cli.devices;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A report as one JSON object. Every field is always there, and null if it is unknown or does not apply. */
final class DeviceReportJson {
    /** Writes the fields of one object. */
    private interface Fields<T> {
        void write(T value) throws IOException;
    }

    private final JsonGenerator json;

    private DeviceReportJson(JsonGenerator json) {
        this.json = json;
    }

    static String render(DeviceReport report) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
            new DeviceReportJson(json).report(report);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    private void report(DeviceReport report) throws IOException {
        json.writeStartObject();
        objects("rdma_ports", report.machine().ports(), this::port);
        object("libfabric", report.libfabric(), this::libfabric);
        objects("interfaces", report.machine().interfaces(), this::nic);
        object("serve_on_one_machine", report.defaultChoice(false), this::defaultChoice);
        object("serve_across_machines", report.defaultChoice(true), this::defaultChoice);
        json.writeEndObject();
    }

    private void port(RdmaPort port) throws IOException {
        json.writeStringField("device", port.device());
        json.writeNumberField("port", port.number());
        json.writeStringField("state", port.state());
        json.writeStringField("link_layer", port.linkLayer());
        json.writeObjectField("speed_mbps", port.speedMbps());
        pci(port.pci());
        objects("interfaces", port.interfaces(), this::nic);
        objects("gids", port.gids(), this::gid);
        object("would_use", port.best().orElse(null), this::candidate);
        json.writeStringField("problem", port.problem().orElse(null));
    }

    private void libfabric(Libfabric libfabric) throws IOException {
        strings("providers", libfabric.providers());
        json.writeStringField("problem", libfabric.problem());
    }

    private void nic(NetInterface nic) throws IOException {
        json.writeStringField("name", nic.name());
        json.writeStringField("state", nic.state().name().toLowerCase(Locale.ROOT));
        json.writeStringField("link_layer", nic.linkLayer());
        json.writeObjectField("speed_mbps", nic.speedMbps());
        json.writeObjectField("mtu", nic.mtu());
        strings("addresses", nic.addresses().stream().map(Addresses::format).toList());
        pci(nic.pci());
        json.writeStringField("problem", nic.problem().orElse(null));
    }

    private void pci(@Nullable PciLocation pci) throws IOException {
        strings("pci_path", pci == null ? List.of() : pci.pciPath());
        json.writeObjectField("numa_node", pci == null ? null : pci.numaNode());
    }

    private void gid(Gid gid) throws IOException {
        json.writeNumberField("index", gid.index());
        json.writeStringField("value", gid.value());
        json.writeStringField("type", gid.type());
        json.writeStringField("interface", gid.interfaceName().isEmpty() ? null : gid.interfaceName());
    }

    private void candidate(ListenAddress candidate) throws IOException {
        json.writeStringField("address", candidate.host());
        json.writeStringField("interface", candidate.nic().name());
        object("rdma", candidate.rdma(), rdma -> {
            json.writeStringField("device", rdma.port().device());
            json.writeNumberField("port", rdma.port().number());
            object("gid", rdma.gid(), this::gid);
            json.writeStringField("reason", rdma.reason());
        });
    }

    private void defaultChoice(DeviceReport.DefaultChoice defaultChoice) throws IOException {
        json.writeStringField("transport", defaultChoice.choice().transport().provider());
        json.writeStringField("reason", defaultChoice.choice().transport().reason());
        objects("listeners", defaultChoice.choice().listeners(), this::candidate);
        json.writeStringField("problem", defaultChoice.problem());
    }

    private <T> void object(String name, @Nullable T value, Fields<T> fields) throws IOException {
        if (value == null) {
            json.writeNullField(name);
            return;
        }
        json.writeObjectFieldStart(name);
        fields.write(value);
        json.writeEndObject();
    }

    private <T> void objects(String name, List<T> values, Fields<T> fields) throws IOException {
        json.writeArrayFieldStart(name);
        for (T value : values) {
            json.writeStartObject();
            fields.write(value);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void strings(String name, List<String> values) throws IOException {
        json.writeFieldName(name);
        json.writeArray(values.toArray(String[]::new), 0, values.size());
    }
}
