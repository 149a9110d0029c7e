package dev.bluejay.cli.devices;

import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says why a server cannot listen where it was asked to, and what there is instead. */
record ListenErrors(Machine machine) {
    String forAnyAddress(boolean rdma) {
        if (!rdma) {
            return "no network interface is up and has an address; see bluejay devices";
        }
        return machine.ports().isEmpty()
                ? "this machine has no RDMA device"
                : "no RDMA port is usable: " + of(machine.ports());
    }

    String forDevice(String name) {
        List<RdmaPort> ports =
                machine.ports().stream().filter(port -> port.isNamed(name)).toList();
        if (ports.isEmpty()) {
            return "there is no RDMA device '" + name + "'; this machine has "
                    + list(machine.ports().stream().map(RdmaPort::name));
        }
        return isAnyUsable(ports) ? name + " has no address on the interfaces that --interface names" : of(ports);
    }

    String forInterface(String name) {
        return machine.interfaces().stream()
                .filter(nic -> nic.name().equals(name))
                .findFirst()
                .map(this::forExisting)
                .orElseGet(() -> "there is no interface '" + name + "'; this machine has "
                        + list(machine.interfaces().stream().map(NetInterface::name)));
    }

    String forAddress(String text, List<InetAddress> resolved, boolean rdma) {
        Optional<NetInterface> owner = machine.interfaces().stream()
                .filter(nic -> nic.addresses().stream().anyMatch(resolved::contains))
                .findFirst();
        String usable = list(machine.candidates(rdma).stream()
                .filter(ListenAddress::isRoutable)
                .map(ListenAddress::hostOnInterface));
        String cause = owner.map(this::forExisting).orElse("no interface has that address");
        return "cannot listen at " + text + ": " + cause + "; usable addresses: " + usable;
    }

    private String forExisting(NetInterface nic) {
        return nic.problem().orElseGet(() -> forRdmaOn(nic));
    }

    private String forRdmaOn(NetInterface nic) {
        List<RdmaPort> ports = machine.ports().stream()
                .filter(port -> port.interfaces().contains(nic))
                .toList();
        if (ports.isEmpty()) {
            return "no RDMA port is behind " + nic.name() + "; give --transport ofi to use sockets";
        }
        return isAnyUsable(ports)
                ? nic.name() + " belongs to " + list(ports.stream().map(RdmaPort::name))
                        + ", where no GID fits what was asked"
                : of(ports);
    }

    private static boolean isAnyUsable(List<RdmaPort> ports) {
        return ports.stream().anyMatch(port -> port.problem().isEmpty());
    }

    private static String of(List<RdmaPort> ports) {
        return ports.stream().flatMap(port -> port.problem().stream()).collect(joining(". "));
    }

    static String list(Stream<String> names) {
        String text = names.collect(joining(", "));
        return text.isEmpty() ? "none" : text;
    }
}
