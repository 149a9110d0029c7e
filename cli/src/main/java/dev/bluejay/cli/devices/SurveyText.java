package dev.bluejay.cli.devices;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A survey for the terminal. Each device gets a paragraph, since IPv6 addresses and PCI paths burst any table. */
final class SurveyText {
    private static final int COLUMNS = 80;
    private static final int LABEL_COLUMNS = 15;

    private final StringBuilder text = new StringBuilder();

    private SurveyText() {}

    static String render(Survey survey) {
        SurveyText page = new SurveyText();
        page.ports(survey.machine().ports());
        page.libfabric(survey.libfabric());
        page.heading("Socket interfaces");
        survey.machine().interfaces().forEach(page::nic);
        page.forecasts(survey.forecast(false), survey.forecast(true));
        return page.text.toString();
    }

    private void ports(List<RdmaPort> ports) {
        heading("RDMA ports");
        if (ports.isEmpty()) {
            item("none");
        }
        ports.forEach(this::port);
    }

    private void port(RdmaPort port) {
        item(port.name() + "  " + list(port.state(), port.linkLayer(), speed(port.speedMbps())));
        hardware(port.hardware());
        for (NetInterface nic : port.interfaces()) {
            detail("interface", list(nic.name(), mtu(nic), addresses(nic)));
        }
        port.obstacle().ifPresent(obstacle -> detail("unusable", obstacle));
        port.best().ifPresent(best -> {
            Candidate.Rdma rdma = Objects.requireNonNull(best.rdma());
            detail("would use", best.host() + " on " + best.nic().name());
            detail(
                    "GID " + rdma.gid().index(),
                    rdma.gid().value() + ", " + rdma.gid().type());
            detail("because", rdma.reason());
        });
    }

    private void libfabric(Libfabric libfabric) {
        heading("libfabric providers");
        item(Objects.requireNonNullElseGet(libfabric.problem(), () -> Obstacles.list(libfabric.providers().stream())));
    }

    private void nic(NetInterface nic) {
        String state = nic.state() == NetInterface.State.UNKNOWN
                ? "state unknown"
                : nic.state().name().toLowerCase(Locale.ROOT);
        String linkLayer = nic.linkLayer().equals("unknown") ? "" : nic.linkLayer();
        String unaddressed = nic.addresses().isEmpty() ? addresses(nic) : "";
        item(nic.name() + "  " + list(state, linkLayer, speed(nic.speedMbps()), mtu(nic), unaddressed));
        hardware(nic.hardware());
        if (!nic.addresses().isEmpty()) {
            detail("addresses", addresses(nic));
        }
    }

    private void hardware(@Nullable Hardware hardware) {
        if (hardware != null && !hardware.pciPath().isEmpty()) {
            String numa = hardware.numaNode() == null ? "" : "NUMA node " + hardware.numaNode();
            detail("PCI", list(String.join(" > ", hardware.pciPath()), numa));
        }
    }

    private void forecasts(Survey.Forecast together, Survey.Forecast apart) {
        heading("bluejay serve would choose");
        if (together.equals(apart)) {
            forecast("", together);
        } else {
            forecast(", for hosts on this machine", together);
            forecast(", with --port or with servers on several machines", apart);
        }
    }

    private void forecast(String when, Survey.Forecast forecast) {
        Choice choice = forecast.choice();
        item(choice.transport().provider() + when);
        detail("because", choice.transport().reason());
        if (forecast.problem() != null) {
            detail("but", forecast.problem());
        } else if (!choice.listeners().isEmpty()) {
            detail("at", choice.describeListeners());
            detail("which is", choice.reason());
        }
    }

    private void heading(String title) {
        text.append(text.isEmpty() ? "" : "\n").append(title).append('\n');
    }

    private void item(String words) {
        wrap("  ", words);
    }

    private void detail(String label, String words) {
        wrap(("    " + label + " ".repeat(LABEL_COLUMNS)).substring(0, LABEL_COLUMNS), words);
    }

    private void wrap(String margin, String words) {
        int room = COLUMNS - margin.length();
        int end = words.length() <= room ? -1 : words.lastIndexOf(' ', room);
        text.append(margin).append(end < 0 ? words : words.substring(0, end)).append('\n');
        if (end >= 0) {
            wrap(" ".repeat(margin.length()), words.substring(end + 1));
        }
    }

    private static String addresses(NetInterface nic) {
        return nic.addresses().isEmpty()
                ? "no address"
                : nic.addresses().stream().map(Addresses::format).collect(joining(", "));
    }

    private static String mtu(NetInterface nic) {
        return nic.mtu() == null ? "" : "MTU " + nic.mtu();
    }

    private static String speed(@Nullable Integer megabits) {
        return megabits == null
                ? ""
                : BigDecimal.valueOf(megabits, 3).stripTrailingZeros().toPlainString() + " Gbit/s";
    }

    private static String list(String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(joining(", "));
    }
}
