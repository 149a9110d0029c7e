package dev.bluejay.cluster.soak;

import dev.bluejay.cluster.harness.Checkout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.Unmatched;

@Command(
        name = "scripts/soak",
        sortOptions = false,
        description = {
            "Runs random calls from C ranks and then from Java ranks, and verifies every byte. It fails on a wrong byte,"
                    + " a hang, growth after the warm-up, or a logged error.",
            "Other options, such as --nodes, --transport, --lanes and --hostfile, go to bluejay run. On real DPUs it cannot see the servers' memory, and deals no faults."
        })
final class Options {
    /** As the Makefile builds the C ranks. */
    private static final int MOST_RANKS = 128;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = Time.class,
            description = "Such as 20s, 10m or 2h, shared between the clients. Default: 10m.")
    Duration duration = Duration.ofMinutes(10);

    @Option(names = "--seed", paramLabel = "S", description = "Decides the calls and faults. Default: any.")
    long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(
            names = {"-n", "--ranks"},
            paramLabel = "R",
            description = "From 2 to " + MOST_RANKS + ". Default: 4.")
    int ranks = 4;

    @Option(names = "--clients", paramLabel = "LIST", split = ",", description = "c, java or, by default, both.")
    List<Client> clients = List.of(Client.values());

    @Option(
            names = "--faults",
            arity = "0..1",
            paramLabel = "LIST",
            split = ",",
            converter = FaultName.class,
            description =
                    "Instead, start run after run, deal each a fault, and check the outcome: kill-rank, kill-server,"
                            + " terminate-server, stop-rank and, with --link, cut-link. Default: all of them.")
    private List<Fault> faults;

    @Option(names = "--link", paramLabel = "RATE", description = "As in bluejay run.")
    private String link;

    @Option(names = "--staging", paramLabel = "SIZE", description = "Default: 16MiB, so that calls take many chunks.")
    private String staging = "16MiB";

    @Option(names = "--peer-timeout", paramLabel = "SECONDS", description = "Default: 30, or 10 with --faults.")
    private Integer peerTimeoutS;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Unmatched
    private List<String> forRun = new ArrayList<>();

    private final List<String> arguments = new ArrayList<>();

    static CommandLine parser(Options options) {
        return new CommandLine(options)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setPosixClusteredShortOptionsAllowed(false);
    }

    /** @throws ParameterException if the arguments are wrong */
    static Options parse(String... arguments) {
        Options options = new Options();
        CommandLine parser = parser(options);
        boolean seeded = parser.parseArgs(arguments).hasMatchedOption("--seed");
        if (options.ranks < 2 || options.ranks > MOST_RANKS) {
            throw new ParameterException(parser, "--ranks must be from 2 to " + MOST_RANKS + ", not " + options.ranks);
        }
        if (options.link == null && options.faults().contains(Fault.CUT_LINK)) {
            throw new ParameterException(parser, "cut-link needs --link");
        }
        if (options.faults != null
                && options.forRun.stream().anyMatch(word -> word.matches("--dpu(file|-pattern).*"))) {
            throw new ParameterException(
                    parser, "--faults can strike only emulated nodes, not the processes of other machines");
        }
        options.arguments.addAll(List.of(arguments));
        if (!seeded) {
            options.arguments.addAll(List.of("--seed", Long.toString(options.seed)));
        }
        return options;
    }

    /** Empty without {@code --faults}. */
    List<Fault> faults() {
        if (faults == null) {
            return List.of();
        }
        if (!faults.isEmpty()) {
            return faults;
        }
        return Stream.of(Fault.values())
                .filter(fault -> fault != Fault.CUT_LINK || link != null)
                .toList();
    }

    Duration peerTimeout() {
        return Duration.ofSeconds(Objects.requireNonNullElse(peerTimeoutS, faults == null ? 30 : 10));
    }

    /** The same calls come in the same order, but how many of them fit the time is up to the machine. */
    String commandToRepeat() {
        List<String> words = arguments.stream()
                .map(word -> word.matches("[\\w./:,=+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .toList();
        return "scripts/soak " + String.join(" ", words);
    }

    ProcessBuilder launch(Client client, Path pipe, long ranksSeed, Duration working) {
        boolean churns = faults == null;
        List<String> command = new ArrayList<>(List.of(Checkout.script("bluejay"), "run", "-n", "" + ranks));
        command.addAll(List.of(
                "--mode",
                "always",
                "--staging",
                staging,
                "--peer-timeout",
                "" + peerTimeout().toSeconds()));
        command.addAll(link == null ? List.of() : List.of("--link", link));
        command.addAll(forRun);
        command.addAll(client.program());
        command.addAll(List.of(pipe.toString(), "" + ranksSeed, "" + working.toMillis(), churns ? "churn" : "steady"));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("BLUEJAY_CACHE", Long.toString(Trends.CACHE_BYTES));
        // Otherwise mpirun ends the survivors of a loss before they can say what they saw.
        builder.environment().put("OMPI_MCA_orte_enable_recovery", churns ? "0" : "1");
        // Without this, an mpirun with recovery and a daemon on each node never ends if ranks skip MPI_Finalize.
        builder.environment().put("OMPI_MCA_orte_allowed_exit_without_sync", churns ? "0" : "1");
        return builder;
    }

    static final class FaultName implements ITypeConverter<Fault> {
        @Override
        public Fault convert(String text) {
            return Stream.of(Fault.values())
                    .filter(fault -> fault.title().equals(text))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException("there is no fault '" + text + "'; see --help"));
        }
    }

    static final class Time implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            if (!text.matches("[1-9][0-9]{0,5}[smh]")) {
                throw new TypeConversionException("'" + text + "' is not a time such as 20s, 10m or 2h");
            }
            return Duration.parse("PT" + text.toUpperCase(Locale.ROOT));
        }
    }
}
