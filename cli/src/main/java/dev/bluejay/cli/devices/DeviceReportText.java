package dev.bluejay.cli.devices;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report for the terminal. Each device gets a paragraph, since IPv6 addresses and PCI paths burst any table. */
public final class DeviceReportText {
    private static final int COLUMNS = 80;
    private static final int LABEL_COLUMNS = 15;

    private final StringBuilder text = new StringBuilder();

    private DeviceReportText() {}

    public static String render(DeviceReport report) {
        DeviceReportText page = new DeviceReportText();
        page.ports(report.machine().ports());
        page.libfabric(report.libfabric());
        page.heading("Socket interfaces");
        report.machine().interfaces().forEach(page::nic);
        page.defaultChoices(report.defaultChoice(false), report.defaultChoice(true));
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
        pci(port.pci());
        for (NetInterface nic : port.interfaces()) {
            detail("interface", list(nic.name(), mtu(nic), addresses(nic)));
        }
        port.problem().ifPresent(problem -> detail("unusable", problem));
        port.best().ifPresent(best -> {
            ListenAddress.Rdma rdma = Objects.requireNonNull(best.rdma());
            detail("would use", best.hostOnInterface());
            detail(
                    "GID " + rdma.gid().index(),
                    rdma.gid().value() + ", " + rdma.gid().type());
            detail("because", rdma.reason());
        });
    }

    private void libfabric(Libfabric libfabric) {
        heading("libfabric providers");
        item(Objects.requireNonNullElseGet(
                libfabric.problem(), () -> ListenErrors.list(libfabric.providers().stream())));
    }

    private void nic(NetInterface nic) {
        String state = nic.state() == NetInterface.State.UNKNOWN
                ? "state unknown"
                : nic.state().name().toLowerCase(Locale.ROOT);
        String linkLayer = nic.linkLayer().equals("unknown") ? "" : nic.linkLayer();
        String unaddressed = nic.addresses().isEmpty() ? addresses(nic) : "";
        item(nic.name() + "  " + list(state, linkLayer, speed(nic.speedMbps()), mtu(nic), unaddressed));
        pci(nic.pci());
        if (!nic.addresses().isEmpty()) {
            detail("addresses", addresses(nic));
        }
    }

    private void pci(@Nullable PciLocation pci) {
        if (pci != null && !pci.pciPath().isEmpty()) {
            String numa = pci.numaNode() == null ? "" : "NUMA node " + pci.numaNode();
            detail("PCI", list(String.join(" > ", pci.pciPath()), numa));
        }
    }

    private void defaultChoices(DeviceReport.DefaultChoice together, DeviceReport.DefaultChoice apart) {
        heading("bluejay serve would choose");
        if (together.equals(apart)) {
            defaultChoice("", together);
        } else {
            defaultChoice(", for hosts on this machine", together);
            defaultChoice(", with --port or with servers on several machines", apart);
        }
    }

    private void defaultChoice(String when, DeviceReport.DefaultChoice defaultChoice) {
        ListenChoice choice = defaultChoice.choice();
        item(choice.transport().provider() + when);
        detail("because", choice.transport().reason());
        if (defaultChoice.problem() != null) {
            detail("but", defaultChoice.problem());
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
