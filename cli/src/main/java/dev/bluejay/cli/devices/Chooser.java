package dev.bluejay.cli.devices;

import dev.bluejay.transport.TransportException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Chooses a server's transport and addresses from what the machine has and the user wishes. */
public final class Chooser {
    private final Machine machine;
    private final Wishes wishes;
    private final Obstacles obstacles;

    public Chooser(Machine machine, Wishes wishes) {
        this.machine = machine;
        this.wishes = wishes;
        this.obstacles = new Obstacles(machine);
    }

    /**
     * Chooses the transport alone.
     *
     * @param apart whether something besides the wishes shows that hosts are on other machines
     */
    public TransportChoice transport(boolean apart) {
        return wishes.transportOr(() -> {
            if (machine.ports().stream().anyMatch(port -> port.best().isPresent())) {
                return new TransportChoice(Wishes.RDMACM, "an RDMA port is active");
            }
            String noRdma = machine.ports().isEmpty() ? "no RDMA device" : "no usable RDMA port";
            return apart || wishes.namesAPlace()
                    ? new TransportChoice(Wishes.OFI_TCP, noRdma + ", and hosts come over a network")
                    : new TransportChoice(Wishes.LOCAL, noRdma);
        });
    }

    /** Chooses one address for each port or interface, at most one for each lane, and none on {@code local}. */
    public Choice addresses(TransportChoice transport) {
        if (transport.provider().equals(Wishes.LOCAL)) {
            return new Choice(transport, List.of(), "it uses no network");
        }
        boolean rdma = Wishes.needsRdma(transport.provider());
        Stream<Candidate> chosen = wishes.addresses().isEmpty() ? oneEach(ranked(rdma)) : fixed(rdma);
        return new Choice(transport, chosen.limit(wishes.laneCount()).toList(), reason(rdma));
    }

    private String reason(boolean rdma) {
        if (!wishes.addresses().isEmpty()) {
            return "as asked";
        }
        return "the best of the " + (wishes.namesAPlace() ? "named " : "usable ") + (rdma ? "ports" : "interfaces")
                + ", preferring " + (rdma ? "RoCE v2 to v1, then " : "") + "IPv4, then speed";
    }

    private Stream<Candidate> fixed(boolean rdma) {
        List<Candidate> all = machine.candidates(rdma);
        List<Candidate> chosen = new ArrayList<>();
        for (String text : wishes.addresses()) {
            List<InetAddress> meanings = Addresses.resolve(text);
            Optional<Candidate> found = all.stream()
                    .flatMap(candidate -> meanings.stream().flatMap(meaning -> candidate.at(meaning).stream()))
                    .findFirst();
            chosen.add(found.orElseThrow(() -> new TransportException(obstacles.toAddress(text, meanings, rdma))));
        }
        return chosen.stream().distinct();
    }

    /** The best of each name comes before the second of any, so that a device with two ports crowds no other out. */
    private List<Candidate> ranked(boolean rdma) {
        List<Candidate> allowed = machine.candidates(rdma).stream()
                .filter(candidate -> candidate.isRoutable() && isAllowed(candidate))
                .toList();
        List<Candidate> ranked = new ArrayList<>();
        for (String name : wishes.devices()) {
            ranked.add(first(allowed, each -> each.isOnDevice(name), () -> obstacles.toDevice(name)));
        }
        for (String name : wishes.interfaces()) {
            ranked.add(first(allowed, each -> each.nic().name().equals(name), () -> obstacles.toInterface(name)));
        }
        ranked.sort(Candidate.BEST_FIRST);
        ranked.addAll(rdma || wishes.namesAPlace() ? allowed : outward(allowed));
        if (ranked.isEmpty()) {
            throw new TransportException(obstacles.toAnything(rdma));
        }
        return ranked;
    }

    private boolean isAllowed(Candidate candidate) {
        return (wishes.devices().isEmpty() || wishes.devices().stream().anyMatch(candidate::isOnDevice))
                && (wishes.interfaces().isEmpty()
                        || wishes.interfaces().contains(candidate.nic().name()));
    }

    /** Two VLANs of one port count as two only if they were named. */
    private Stream<Candidate> oneEach(List<Candidate> ranked) {
        Set<String> taken = new HashSet<>();
        List<Candidate> chosen = new ArrayList<>();
        for (Candidate candidate : ranked) {
            String outlet = wishes.interfaces().isEmpty()
                    ? candidate.outlet()
                    : candidate.nic().name();
            if (!taken.contains(candidate.host()) && taken.add(outlet)) {
                taken.add(candidate.host());
                chosen.add(candidate);
            }
        }
        return chosen.stream();
    }

    /** Other machines seldom reach an interface with no NIC behind it, such as docker0, and never loopback. */
    private static List<Candidate> outward(List<Candidate> all) {
        List<Candidate> external =
                all.stream().filter(each -> !each.nic().isLoopback()).toList();
        List<Candidate> physical =
                external.stream().filter(each -> each.nic().hardware() != null).toList();
        return !physical.isEmpty() ? physical : !external.isEmpty() ? external : all;
    }

    private static Candidate first(List<Candidate> all, Predicate<Candidate> wanted, Supplier<String> obstacle) {
        return all.stream().filter(wanted).findFirst().orElseThrow(() -> new TransportException(obstacle.get()));
    }
}
