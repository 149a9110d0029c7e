package dev.bluejay.cli.hostfile;

import static java.util.stream.Collectors.groupingBy;

import dev.bluejay.protocol.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says which DPU each host has: {@code HOST DPU} on each line, or only DPUs, in the order of the hosts. */
public final class Dpufile implements Pairing {
    private static final Pattern WITH_SLOTS = Pattern.compile("^([^:]+):[0-9]+$");

    private record Entry(String host, Dpu dpu) {
        String describe() {
            return host + " (" + dpu.origin() + ")";
        }
    }

    private final Path file;
    private final Map<Host, Integer> positions = new HashMap<>();
    private final Map<String, List<Host>> hostsByShortName;
    private final Map<String, Dpu> dpusByName = new LinkedHashMap<>();
    private @Nullable Line firstLine;

    /** Of a file that names hosts. A second DPU makes a host's lines wrong, so no third is kept. */
    private final Map<String, List<Entry>> entriesByHost = new LinkedHashMap<>();

    private final Map<String, List<Entry>> entriesByShortName;

    /** Of a file that names none. */
    private final List<Dpu> inOrder = new ArrayList<>();

    public Dpufile(Path file, List<Host> hosts) {
        this.file = file;
        for (int i = 0; i < hosts.size(); i++) {
            positions.putIfAbsent(hosts.get(i), i);
        }
        hostsByShortName = hosts.stream().collect(groupingBy(host -> MachineName.shortOf(host.name())));
        // A DPU's slots are passed over, so that an Open MPI hostfile of DPUs will do.
        Line.readEach(file, EnumSet.allOf(Line.Key.class), line -> add(line, hosts.size()));
        entriesByShortName = entriesByHost.values().stream()
                .flatMap(List::stream)
                .collect(groupingBy(entry -> MachineName.shortOf(entry.host())));
        if (inOrder.size() > hosts.size()) {
            keepOneEach(hosts.size());
        }
    }

    @Override
    public Dpu dpuOf(Host host) {
        return entriesByHost.isEmpty() ? byPosition(host) : byName(host);
    }

    private void add(Line line, int hosts) {
        List<String> names = line.names();
        if (names.isEmpty() || names.size() > 2) {
            throw line.mistake("a line must be 'HOST DPU' or 'DPU', and may end with address=IP");
        }
        if (firstLine == null) {
            firstLine = line;
        } else if (names.size() != firstLine.names().size()) {
            throw line.mistake(
                    "either all lines name a host or none does, but this one differs from " + firstLine.origin());
        }
        Dpu dpu = parseDpu(line);
        Dpu first = dpusByName.computeIfAbsent(dpu.name(), _ -> dpu);
        if (!dpu.isSetUpAs(first)) {
            throw line.mistake(dpu.name() + " has another user or address at " + first.origin());
        }
        if (names.size() == 2) {
            String host = MachineName.check(withoutSlots(names.getFirst()), line.origin());
            List<Entry> entries = entriesByHost.computeIfAbsent(host, _ -> new ArrayList<>(1));
            if (entries.isEmpty()
                    || (entries.size() == 1 && !dpu.isSetUpAs(entries.getFirst().dpu()))) {
                entries.add(new Entry(host, dpu));
            }
        } else if (inOrder.size() <= hosts) {
            inOrder.add(dpu);
        }
        MachineName.checkCount(Math.max(dpusByName.size(), entriesByHost.size()), line.origin());
    }

    private static Dpu parseDpu(Line line) {
        if (line.settings().containsKey(Line.Key.PORT)) {
            throw line.mistake("port= cannot be honoured for a DPU; give it a Port in ~/.ssh/config, here and on the"
                    + " first DPU");
        }
        String list = line.settings().get(Line.Key.ADDRESS);
        List<String> addresses = list == null ? List.of() : List.of(list.split(",", -1));
        addresses.forEach(address -> Address.check(address, line.origin()));
        String login = withoutSlots(line.names().getLast());
        String user = line.settings().get(Line.Key.USER);
        // As in mpirun, the key overrides USER@.
        return Dpu.parse(
                user == null ? login : user + "@" + login.substring(login.indexOf('@') + 1), addresses, line.origin());
    }

    private static String withoutSlots(String name) {
        return WITH_SLOTS.matcher(name).replaceFirst("$1");
    }

    /** Takes a file with a line for each slot, but not that of a larger cluster, which would pair hosts wrongly. */
    private void keepOneEach(int hosts) {
        if (dpusByName.size() != hosts) {
            throw new HostfileException(
                    inOrder.get(hosts).origin(),
                    "there are more DPUs than hosts, so their order cannot pair them; write 'HOST DPU' on each line");
        }
        inOrder.clear();
        inOrder.addAll(dpusByName.values());
    }

    private Dpu byPosition(Host host) {
        int position = positions.getOrDefault(host, positions.size());
        if (position >= inOrder.size()) {
            throw new HostfileException(
                    host.origin(),
                    host.name() + " has no DPU: it is host " + (position + 1) + ", and " + file + " lists only "
                            + inOrder.size());
        }
        return inOrder.get(position);
    }

    private Dpu byName(Host host) {
        List<Entry> found = findEntries(host.name());
        if (found.isEmpty()) {
            List<Entry> entries =
                    entriesByHost.values().stream().map(List::getFirst).toList();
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
        if (!entry.host().equals(host.name())) {
            checkUnambiguous(host, entry);
        }
        return entry.dpu();
    }

    /** Those of this very name, or else those that have it with or without a domain. */
    private List<Entry> findEntries(String name) {
        String shortName = MachineName.shortOf(name);
        return entriesByHost.getOrDefault(
                name, (shortName.equals(name) ? entriesByShortName : entriesByHost).getOrDefault(shortName, List.of()));
    }

    private void checkUnambiguous(Host host, Entry entry) {
        Optional<Host> another = hostsByShortName.getOrDefault(MachineName.shortOf(entry.host()), List.of()).stream()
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
