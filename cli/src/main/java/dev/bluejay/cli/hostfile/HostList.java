package dev.bluejay.cli.hostfile;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hosts of mpirun's {@code -H a,b:4}. */
public final class HostList {
    private static final Pattern ITEM = Pattern.compile("(?s)([^:]*)(?::([1-9][0-9]{0,4}))?");

    private HostList() {}

    /** Returns a host for each item, with slots only if it states them. */
    public static List<Host> parse(String option, String list) {
        List<Host> hosts = new ArrayList<>();
        for (String item : list.split(",", -1)) {
            Matcher parts = ITEM.matcher(item);
            if (!parts.matches()) {
                throw new HostfileException(option, MachineName.show(item) + " is not like node1 or node1:4");
            }
            OptionalInt slots =
                    parts.group(2) == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(parts.group(2)));
            hosts.add(new Host(MachineName.check(parts.group(1), option), slots, option));
        }
        return hosts;
    }

    /** Returns each host once, with the sum of its slots. An item that states none has one. */
    public static List<Host> merge(List<Host> items) {
        Map<String, Host> hosts = new LinkedHashMap<>();
        for (Host item : items) {
            hosts.merge(
                    item.name(),
                    withSlots(item, item.slotsOrOne()),
                    (first, again) -> withSlots(first, first.slotsOrOne() + again.slotsOrOne()));
        }
        return List.copyOf(hosts.values());
    }

    /** The same for items that choose among the hosts of a file or an allocation, whose slots go to a single bare item. */
    public static List<Host> select(List<Host> items, List<Host> known) {
        Map<String, List<Host>> byShortName = new LinkedHashMap<>();
        known.forEach(host -> byShortName
                .computeIfAbsent(MachineName.shortOf(host.name()), _ -> new ArrayList<>())
                .add(host));
        Map<String, Long> mentions = items.stream().collect(groupingBy(Host::name, counting()));
        List<Host> chosen = new ArrayList<>();
        for (Host item : items) {
            Host host = byShortName.getOrDefault(MachineName.shortOf(item.name()), List.of()).stream()
                    .filter(candidate -> MachineName.match(candidate.name(), item.name()))
                    .findFirst()
                    .orElseThrow(() -> new HostfileException(
                            item.origin(), item.name() + " is not among the hosts of the hostfile or allocation"));
            boolean takesAll = item.slots().isEmpty() && mentions.getOrDefault(item.name(), 0L) == 1;
            chosen.add(takesAll ? host : withSlots(host, item.slotsOrOne()));
        }
        return merge(chosen);
    }

    /** The sum of their slots, unless none states any. */
    public static OptionalInt slotsOf(List<Host> hosts) {
        return hosts.stream().allMatch(host -> host.slots().isEmpty())
                ? OptionalInt.empty()
                : OptionalInt.of((int) Math.min(
                        Integer.MAX_VALUE,
                        hosts.stream().mapToLong(Host::slotsOrOne).sum()));
    }

    /** Places more ranks than there are slots. The launcher is still told the true slots, and so knows to yield. */
    public static Placement oversubscribe(int ranks, List<Host> hosts, Pairing pairing) {
        List<Host> usable = hosts.stream().filter(host -> host.slotsOrOne() > 0).toList();
        if (usable.isEmpty()) {
            throw new HostfileException(hosts.getFirst().origin(), "no host has a slot");
        }
        int extra = ranks - slotsOf(usable).orElse(usable.size());
        List<Placement.Node> nodes = new ArrayList<>();
        for (Host host : usable) {
            int share = host.slotsOrOne() + Placement.evenShare(extra, usable.size(), nodes.size());
            nodes.add(new Placement.Node(host, pairing.dpuOf(host), host.slotsOrOne(), share));
        }
        return new Placement(nodes);
    }

    private static Host withSlots(Host host, int slots) {
        return new Host(host.name(), OptionalInt.of(slots), host.origin(), host.login());
    }
}
