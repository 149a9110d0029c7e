package dev.bluejay.cli;

import dev.bluejay.cli.units.Link;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that puts a network between emulated nodes. */
final class LinkOption {
    @Option(
            names = "--link",
            paramLabel = "RATE",
            converter = Converters.LinkRate.class,
            description = "Put each node in a network namespace behind a link such as 4gbit, 500mbit or unshaped,"
                    + " with hosts and servers on separate cores. Default: nodes share memory.")
    private @Nullable Link link;

    @Nullable
    Link link() {
        return link;
    }
}
