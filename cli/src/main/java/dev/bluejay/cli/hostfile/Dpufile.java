package dev.bluejay.cli.hostfile;

import dev.bluejay.protocol.Spelling;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says which DPU each host has: {@code HOST DPU} on each line, or only DPUs, in the order of the hosts. */
public final class Dpufile implements Pairing {
    private static final String ADDRESS = "address";

    /** A DPU's slots are passed over, so that an Open MPI hostfile of DPUs will do. */
    private static final List<String> KEYS = List.of(ADDRESS, "slots", "max_slots");

    /** The host is empty where the file pairs by position. */
    private record Entry(String host, Dpu dpu) {
        String describe() {
            return host + " (" + dpu.origin() + ")";
        }
    }

    private final Path file;
    private final List<Entry> entries;
    private final List<Host> hosts;

    public Dpufile(Path file, List<Host> hosts) {
        List<Line> lines = Line.readAll(file, KEYS);
        List<Entry> all =
                lines.stream().map(line -> parse(line, lines.getFirst())).toList();
        checkRepeats(all);
        this.file = file;
        this.entries = all.getFirst().host().isEmpty() && all.size() > hosts.size() ? oneEach(all, hosts.size()) : all;
        this.hosts = hosts;
    }

    @Override
    public Dpu dpuOf(Host host) {
        return entries.getFirst().host().isEmpty() ? byPosition(host) : byName(host);
    }

    private static Entry parse(Line line, Line first) {
        List<String> names = line.names();
        if (names.isEmpty() || names.size() > 2) {
            throw line.mistake("a line must be 'HOST DPU' or 'DPU', and may end with address=IP");
        }
        if (names.size() != first.names().size()) {
            throw line.mistake(
                    "either all lines name a host or none does, but this one differs from " + first.origin());
        }
        String list = line.settings().get(ADDRESS);
        List<String> addresses = list == null ? List.of() : List.of(list.split(",", -1));
        for (String address : addresses) {
            if (!address.matches("[\\w:\\[][\\w.:%\\]-]*")) {
                throw line.mistake(MachineName.show(address) + " is not an address");
            }
        }
        String host = names.size() == 1 ? "" : MachineName.check(withoutSlots(names.getFirst()), line.origin());
        return new Entry(host, Dpu.parse(withoutSlots(names.getLast()), addresses, line.origin()));
    }

    private static String withoutSlots(String name) {
        return name.replaceFirst("^([^:]+):[0-9]+$", "$1");
    }

    /** Takes a file with a line for each slot, but not that of a larger cluster, which would pair hosts wrongly. */
    private static List<Entry> oneEach(List<Entry> entries, int hosts) {
        Map<String, Entry> byName = new LinkedHashMap<>();
        entries.forEach(entry -> byName.putIfAbsent(entry.dpu().name(), entry));
        if (byName.size() != hosts) {
            throw new HostfileException(
                    entries.get(hosts).dpu().origin(),
                    "there are more DPUs than hosts, so their order cannot pair them; write 'HOST DPU' on each line");
        }
        return List.copyOf(byName.values());
    }

    /** Several hosts may share a DPU. */
    private static void checkRepeats(List<Entry> entries) {
        Map<String, Dpu> byName = new HashMap<>();
        for (Entry entry : entries) {
            Dpu dpu = entry.dpu();
            Dpu first = byName.computeIfAbsent(dpu.name(), _ -> dpu);
            if (!dpu.isSetUpAs(first)) {
                throw new HostfileException(
                        dpu.origin(), dpu.name() + " has another user or address at " + first.origin());
            }
        }
    }

    private Dpu byPosition(Host host) {
        int position = hosts.indexOf(host);
        if (position >= entries.size()) {
            throw new HostfileException(
                    host.origin(),
                    host.name() + " has no DPU: it is host " + (position + 1) + ", and " + file + " lists only "
                            + entries.size());
        }
        return entries.get(position).dpu();
    }

    private Dpu byName(Host host) {
        List<Entry> exact = entries.stream()
                .filter(entry -> entry.host().equals(host.name()))
                .toList();
        List<Entry> found = !exact.isEmpty()
                ? exact
                : entries.stream()
                        .filter(entry -> MachineName.match(entry.host(), host.name()))
                        .toList();
        if (found.isEmpty()) {
            Entry nearest = Spelling.nearest(host.name(), entries, Entry::host);
            throw new HostfileException(
                    host.origin(),
                    host.name() + " has no DPU in " + file + "; the nearest name is " + nearest.describe());
        }
        Entry entry = found.getFirst();
        for (Entry other : found) {
            if (!other.dpu().isSetUpAs(entry.dpu())) {
                throw new HostfileException(
                        host.origin(),
                        host.name() + " has two DPUs: that of " + entry.describe() + " and that of "
                                + other.describe());
            }
        }
        if (exact.isEmpty()) {
            checkUnambiguous(host, entry);
        }
        return entry.dpu();
    }

    private void checkUnambiguous(Host host, Entry entry) {
        Optional<Host> another = hosts.stream()
                .filter(other -> !other.equals(host) && MachineName.match(other.name(), entry.host()))
                .findFirst();
        if (another.isPresent()) {
            throw new HostfileException(
                    entry.dpu().origin(),
                    entry.host() + " could be " + host.describe() + " or "
                            + another.get().describe() + "; write it in full");
        }
    }
}
