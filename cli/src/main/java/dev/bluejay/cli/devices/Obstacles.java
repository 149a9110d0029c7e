package dev.bluejay.cli.devices;

import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says why a server cannot listen where it was asked to, and what there is instead. */
record Obstacles(Machine machine) {
    String toAnything(boolean rdma) {
        if (!rdma) {
            return "no network interface is up and has an address; see bluejay devices";
        }
        return machine.ports().isEmpty()
                ? "this machine has no RDMA device"
                : "no RDMA port is usable: " + of(machine.ports());
    }

    String toDevice(String name) {
        List<RdmaPort> ports = machine.ports().stream()
                .filter(port -> port.device().equals(name) || port.name().equals(name))
                .toList();
        if (ports.isEmpty()) {
            return "there is no RDMA device '" + name + "'; this machine has "
                    + list(machine.ports().stream().map(RdmaPort::name));
        }
        return isAnyUsable(ports) ? name + " has no address on the interfaces that --interface names" : of(ports);
    }

    String toInterface(String name) {
        return machine.interfaces().stream()
                .filter(nic -> nic.name().equals(name))
                .findFirst()
                .map(nic -> nic.obstacle().orElseGet(() -> toRdmaOn(nic)))
                .orElseGet(() -> "there is no interface '" + name + "'; this machine has "
                        + list(machine.interfaces().stream().map(NetInterface::name)));
    }

    String toAddress(String text, List<InetAddress> meanings, boolean rdma) {
        Optional<NetInterface> owner = machine.interfaces().stream()
                .filter(nic -> nic.addresses().stream().anyMatch(meanings::contains))
                .findFirst();
        String usable = list(machine.candidates(rdma).stream()
                .filter(Candidate::isRoutable)
                .map(candidate -> candidate.host() + " on " + candidate.nic().name()));
        String cause =
                owner.map(nic -> nic.obstacle().orElseGet(() -> toRdmaOn(nic))).orElse("no interface has that address");
        return "cannot listen at " + text + ": " + cause + "; usable addresses: " + usable;
    }

    private String toRdmaOn(NetInterface nic) {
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
        return ports.stream().anyMatch(port -> port.obstacle().isEmpty());
    }

    private static String of(List<RdmaPort> ports) {
        return ports.stream().flatMap(port -> port.obstacle().stream()).collect(joining(". "));
    }

    static String list(Stream<String> names) {
        String text = names.collect(joining(", "));
        return text.isEmpty() ? "none" : text;
    }
}
