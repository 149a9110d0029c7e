package dev.bluejay.cli.site.emulated;

import dev.bluejay.cli.units.Link;
import dev.bluejay.cli.units.Plural;
import java.util.List;
import java.util.stream.IntStream;

/** The links between an emulated node's hosts and its server, which then have a network namespace each. */
public record HostLinks(Link link, int count) {
    /** The links' names, which are the same at both ends. */
    public List<String> interfaces() {
        return IntStream.range(0, count).mapToObj(number -> "host" + number).toList();
    }

    String describe() {
        return Plural.count(count, "host link") + " a node (" + link + ")";
    }
}
