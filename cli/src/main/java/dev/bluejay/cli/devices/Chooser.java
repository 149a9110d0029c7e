package dev.bluejay.cli.devices;

import dev.bluejay.transport.TransportException;
import dev.bluejay.transport.TransportKind.Trait;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Chooses a server's transport and addresses from what the machine has and the user asks for. */
public final class Chooser {
    private final Machine machine;
    private final TransportOptions options;
    private final ListenErrors errors;

    public Chooser(Machine machine, TransportOptions options) {
        this.machine = machine;
        this.options = options;
        this.errors = new ListenErrors(machine);
    }

    /**
     * Chooses the transport alone.
     *
     * @param apart whether something besides the options shows that hosts are on other machines
     */
    public TransportChoice transport(boolean apart) {
        return options.transportOr(() -> {
            if (machine.ports().stream().anyMatch(port -> port.best().isPresent())) {
                return TransportChoice.overRdma("an RDMA port is active");
            }
            String noRdma = machine.ports().isEmpty() ? "no RDMA device" : "no usable RDMA port";
            return apart || options.namesWhereToListen()
                    ? TransportChoice.overSockets(noRdma + ", and hosts come over a network")
                    : TransportChoice.withinMachine(noRdma);
        });
    }

    /** Chooses one address for each port or interface, at most one for each lane, and none with no network. */
    public ListenChoice addresses(TransportChoice transport) {
        if (!transport.has(Trait.NETWORK)) {
            return new ListenChoice(transport, List.of(), "it uses no network");
        }
        boolean rdma = transport.has(Trait.RDMA);
        Stream<ListenAddress> chosen = options.addresses().isEmpty() ? oneEach(ranked(rdma)) : fixed(rdma);
        return new ListenChoice(transport, chosen.limit(options.laneCount()).toList(), reason(rdma));
    }

    private String reason(boolean rdma) {
        if (!options.addresses().isEmpty()) {
            return TransportOptions.ASKED;
        }
        return "the best of the " + (options.namesWhereToListen() ? "named " : "usable ")
                + (rdma ? "ports" : "interfaces") + ", preferring " + (rdma ? "RoCE v2 to v1, then " : "")
                + "IPv4, then speed";
    }

    private Stream<ListenAddress> fixed(boolean rdma) {
        List<ListenAddress> all = machine.candidates(rdma);
        List<ListenAddress> chosen = new ArrayList<>();
        for (String text : options.addresses()) {
            List<InetAddress> resolved = Addresses.resolve(text);
            Optional<ListenAddress> found = all.stream()
                    .flatMap(candidate -> resolved.stream().flatMap(address -> candidate.at(address).stream()))
                    .findFirst();
            chosen.add(found.orElseThrow(() -> new TransportException(errors.forAddress(text, resolved, rdma))));
        }
        return chosen.stream().distinct();
    }

    /** The best of each name comes before the second of any, so that a device with two ports crowds no other out. */
    private List<ListenAddress> ranked(boolean rdma) {
        List<ListenAddress> allowed = machine.candidates(rdma).stream()
                .filter(candidate -> candidate.isRoutable() && isAllowed(candidate))
                .toList();
        List<ListenAddress> ranked = new ArrayList<>();
        for (String name : options.devices()) {
            ranked.add(first(allowed, each -> each.isOnDevice(name), () -> errors.forDevice(name)));
        }
        for (String name : options.interfaces()) {
            ranked.add(first(allowed, each -> each.nic().name().equals(name), () -> errors.forInterface(name)));
        }
        ranked.sort(ListenAddress.BEST_FIRST);
        ranked.addAll(rdma || options.namesWhereToListen() ? allowed : preferExternal(allowed));
        if (ranked.isEmpty()) {
            throw new TransportException(errors.forAnyAddress(rdma));
        }
        return ranked;
    }

    private boolean isAllowed(ListenAddress candidate) {
        return (options.devices().isEmpty() || options.devices().stream().anyMatch(candidate::isOnDevice))
                && (options.interfaces().isEmpty()
                        || options.interfaces().contains(candidate.nic().name()));
    }

    /** Two VLANs of one port count as two only if they were named. */
    private Stream<ListenAddress> oneEach(List<ListenAddress> ranked) {
        Set<String> taken = new HashSet<>();
        List<ListenAddress> chosen = new ArrayList<>();
        for (ListenAddress candidate : ranked) {
            String portOrInterface = options.interfaces().isEmpty()
                    ? candidate.portOrInterface()
                    : candidate.nic().name();
            if (!taken.contains(candidate.host()) && taken.add(portOrInterface)) {
                taken.add(candidate.host());
                chosen.add(candidate);
            }
        }
        return chosen.stream();
    }

    /** Other machines seldom reach an interface with no NIC behind it, such as docker0, and never loopback. */
    private static List<ListenAddress> preferExternal(List<ListenAddress> all) {
        List<ListenAddress> external =
                all.stream().filter(each -> !each.nic().isLoopback()).toList();
        List<ListenAddress> physical =
                external.stream().filter(each -> each.nic().pci() != null).toList();
        return !physical.isEmpty() ? physical : !external.isEmpty() ? external : all;
    }

    private static ListenAddress first(
            List<ListenAddress> all, Predicate<ListenAddress> wanted, Supplier<String> problem) {
        return all.stream().filter(wanted).findFirst().orElseThrow(() -> new TransportException(problem.get()));
    }
}
