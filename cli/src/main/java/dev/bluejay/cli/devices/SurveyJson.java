package dev.bluejay.cli.devices;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A survey as one JSON object. Every field is always there, and null if it is unknown or does not apply. */
final class SurveyJson {
    /** Writes the fields of one object. */
    private interface Fields<T> {
        void write(T value) throws IOException;
    }

    private final JsonGenerator json;

    private SurveyJson(JsonGenerator json) {
        this.json = json;
    }

    static String render(Survey survey) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
            new SurveyJson(json).survey(survey);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    private void survey(Survey survey) throws IOException {
        json.writeStartObject();
        objects("rdma_ports", survey.machine().ports(), this::port);
        object("libfabric", survey.libfabric(), this::libfabric);
        objects("interfaces", survey.machine().interfaces(), this::nic);
        object("serve_on_one_machine", survey.forecast(false), this::forecast);
        object("serve_across_machines", survey.forecast(true), this::forecast);
        json.writeEndObject();
    }

    private void port(RdmaPort port) throws IOException {
        json.writeStringField("device", port.device());
        json.writeNumberField("port", port.number());
        json.writeStringField("state", port.state());
        json.writeStringField("link_layer", port.linkLayer());
        json.writeObjectField("speed_mbps", port.speedMbps());
        hardware(port.hardware());
        objects("interfaces", port.interfaces(), this::nic);
        objects("gids", port.gids(), this::gid);
        object("would_use", port.best().orElse(null), this::candidate);
        json.writeStringField("problem", port.obstacle().orElse(null));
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
        hardware(nic.hardware());
        json.writeStringField("problem", nic.obstacle().orElse(null));
    }

    private void hardware(@Nullable Hardware hardware) throws IOException {
        strings("pci_path", hardware == null ? List.of() : hardware.pciPath());
        json.writeObjectField("numa_node", hardware == null ? null : hardware.numaNode());
    }

    private void gid(Gid gid) throws IOException {
        json.writeNumberField("index", gid.index());
        json.writeStringField("value", gid.value());
        json.writeStringField("type", gid.type());
        json.writeStringField("interface", gid.interfaceName().isEmpty() ? null : gid.interfaceName());
    }

    private void candidate(Candidate candidate) throws IOException {
        json.writeStringField("address", candidate.host());
        json.writeStringField("interface", candidate.nic().name());
        object("rdma", candidate.rdma(), rdma -> {
            json.writeStringField("device", rdma.port().device());
            json.writeNumberField("port", rdma.port().number());
            object("gid", rdma.gid(), this::gid);
            json.writeStringField("reason", rdma.reason());
        });
    }

    private void forecast(Survey.Forecast forecast) throws IOException {
        json.writeStringField("transport", forecast.choice().transport().provider());
        json.writeStringField("reason", forecast.choice().transport().reason());
        objects("listeners", forecast.choice().listeners(), this::candidate);
        json.writeStringField("problem", forecast.problem());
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
