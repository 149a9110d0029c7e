package dev.bluejay.cli.run;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.mpi.Arguments;
import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.mpi.Mapping;
import dev.bluejay.cli.mpi.MpirunOption;
import dev.bluejay.cli.mpi.Section;
import dev.bluejay.cli.mpi.Slots;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the hosts have, or the DPUs, and how their mpirun is started.
 *
 * @param mpirunArguments the user's own, which are passed on unread
 * @param sections the user's programs; none where the ranks are Bluejay's own
 */
public record Software(
        Installation installation, Launcher launcher, List<String> mpirunArguments, List<Section> sections) {
    public Software(Installation installation, Launcher launcher, List<String> mpirunArguments) {
        this(installation, launcher, mpirunArguments, List.of());
    }

    public String mpirun() {
        return launcher.command();
    }

    public Dialect dialect() {
        return launcher.dialect();
    }

    /** All that the user has for mpirun, before whichever program. */
    public Arguments arguments() {
        return new Arguments(Shell.concat(
                mpirunArguments,
                sections.stream().flatMap(section -> section.options().stream()).toList()));
    }

    public Mapping mapping() {
        return dialect().mapping(arguments());
    }

    /** Whether mpirun is told to place ranks otherwise than by filling the hosts in order. */
    public boolean choosesMapping() {
        return mapping().isChosen() || hasHostsForEachProgram();
    }

    /** The items of every {@code -H}. */
    public List<Host> namedHosts() {
        return sections.stream().flatMap(section -> section.hosts().stream()).toList();
    }

    /** Otherwise the first program's hosts are those of all. */
    public boolean hasHostsForEachProgram() {
        return sections.stream().skip(1).anyMatch(section -> !section.hosts().isEmpty());
    }

    public Stream<String> variablesSetByMpirun() {
        return MpirunOption.variablesSetBy(arguments().words()).keySet().stream();
    }

    public boolean hasOption(String regex) {
        return arguments().has(regex);
    }

    /** The same for an mpirun to which all nodes are one. */
    public Software withinOneNode() {
        Function<List<String>, List<String>> rest =
                words -> dialect().mapping(new Arguments(words)).withinOneNode();
        return new Software(
                installation,
                launcher,
                rest.apply(mpirunArguments),
                sections.stream()
                        .map(section -> section.with(rest.apply(section.options())))
                        .toList());
    }

    /**
     * The command with which each rank runs a {@link RankScript}.
     *
     * @param writeFile puts a text where the launcher can read it
     * @param options the site's own
     */
    public List<String> command(
            int ranks, List<Slots> hosts, Function<String, Path> writeFile, List<String> options, Path script) {
        List<String> words = new ArrayList<>(launcher.words());
        if (sections.size() <= 1) {
            words.addAll(Shell.concat(
                    dialect().place(ranks, hosts, writeFile),
                    options,
                    arguments().words()));
            words.addAll(List.of("/bin/sh", script.toString()));
            return words;
        }
        for (int number = 0; number < sections.size(); number++) {
            Section section = sections.get(number);
            int share = section.ranks().orElseThrow();
            words.addAll(number == 0 ? List.of() : List.of(":"));
            if (hasHostsForEachProgram()) {
                words.addAll(List.of("-n", "" + share, "--host", listOwnHosts(section)));
            } else {
                words.addAll(number == 0 ? dialect().place(share, hosts, writeFile) : List.of("-n", "" + share));
            }
            words.addAll(number == 0 ? Shell.concat(options, mpirunArguments) : List.of());
            words.addAll(Shell.concat(section.options(), RankScript.start(script, number)));
        }
        return words;
    }

    private String listOwnHosts(Section section) {
        if (!dialect().equals(Dialect.OPEN_MPI)) {
            throw new LaunchException("-H after a ':' cannot be honoured, since Hydra has one list of hosts for all");
        }
        if (section.hosts().isEmpty()) {
            throw new LaunchException("give " + section.command().getFirst() + " a -H too, or give only the first one");
        }
        return section.hosts().stream()
                .map(host -> host.name()
                        + host.slots().stream().mapToObj(slots -> ":" + slots).collect(joining()))
                .collect(joining(","));
    }
}
