package dev.bluejay.cluster.soak;

import dev.bluejay.cluster.harness.Checkout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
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

    @Option(
            names = "--auto",
            description =
                    "Instead, start runs of C ranks in the mode auto, and deal each a fault that it must survive with"
                            + " right bytes: kill-server, terminate-server, stop-server and, with --dpu-link, cut-link."
                            + " --faults narrows them. Every fifth run learns, and the others offload all they can.")
    boolean auto;

    @Option(names = "--runs", paramLabel = "N", description = "With --auto, in place of --duration. Default: 20.")
    int runs = 20;

    @Option(names = "--mpich", description = "With --auto, run the ranks under Debian's MPICH.")
    private boolean mpich;

    @Option(names = "--dpu-link", paramLabel = "RATE", description = "As in bluejay run.")
    private String dpuLink;

    @Option(names = "--link", paramLabel = "RATE", description = "As in bluejay run.")
    private String link;

    @Option(names = "--staging", paramLabel = "SIZE", description = "Default: 16MiB, so that calls take many chunks.")
    private String staging = "16MiB";

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "Default: 30; 10 with --faults; 3 with --auto.")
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
        ParseResult parsed = parser.parseArgs(arguments);
        if (options.ranks < 2 || options.ranks > MOST_RANKS) {
            throw new ParameterException(parser, "--ranks must be from 2 to " + MOST_RANKS + ", not " + options.ranks);
        }
        for (Fault fault : options.faults()) {
            options.findObstacle(fault).ifPresent(obstacle -> {
                throw new ParameterException(parser, fault.title() + " " + obstacle);
            });
        }
        if (!options.auto && (options.mpich || parsed.hasMatchedOption("--runs"))) {
            throw new ParameterException(parser, "--runs and --mpich need --auto");
        }
        if (options.auto && (parsed.hasMatchedOption("--duration") || parsed.hasMatchedOption("--clients"))) {
            throw new ParameterException(parser, "--auto takes neither --duration nor --clients");
        }
        if (options.runs < 1) {
            throw new ParameterException(parser, "--runs must be at least 1, not " + options.runs);
        }
        if (!options.faults().isEmpty()
                && options.forRun.stream().anyMatch(word -> word.matches("--dpu(file|-pattern).*"))) {
            throw new ParameterException(
                    parser, "--faults can strike only emulated nodes, not the processes of other machines");
        }
        options.arguments.addAll(List.of(arguments));
        if (!parsed.hasMatchedOption("--seed")) {
            options.arguments.addAll(List.of("--seed", Long.toString(options.seed)));
        }
        return options;
    }

    /** Empty without {@code --faults} or {@code --auto}. */
    List<Fault> faults() {
        if (faults == null && !auto) {
            return List.of();
        }
        if (faults != null && !faults.isEmpty()) {
            return faults;
        }
        return Stream.of(Fault.values())
                .filter(fault -> findObstacle(fault).isEmpty())
                .toList();
    }

    private Optional<String> findObstacle(Fault fault) {
        if (auto && !fault.hitsServer()) {
            return Optional.of("does not go with --auto");
        }
        if (!auto && fault == Fault.STOP_SERVER) {
            return Optional.of("needs --auto");
        }
        // No program survives a cut of its own MPI's link.
        if (fault == Fault.CUT_LINK && (auto ? dpuLink : link) == null) {
            return Optional.of(auto ? "needs --dpu-link" : "needs --link");
        }
        return Optional.empty();
    }

    Duration peerTimeout() {
        return Duration.ofSeconds(Objects.requireNonNullElse(peerTimeoutS, auto ? 3 : faults == null ? 30 : 10));
    }

    /** The same calls come in the same order, but how many of them fit the time is up to the machine. */
    String commandToRepeat() {
        List<String> words = arguments.stream()
                .map(word -> word.matches("[\\w./:,=+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .toList();
        return "scripts/soak " + String.join(" ", words);
    }

    ProcessBuilder launchInAuto(Path pipe, long ranksSeed) {
        List<String> command = runCommand("auto");
        command.addAll(mpich ? List.of("--mpirun", "mpirun.mpich") : List.of());
        Path programs = Checkout.ROOT.resolve("test-cluster/target/programs").resolve(mpich ? "mpich" : "system");
        command.addAll(List.of("--", programs.resolve("auto-rank").toString(), pipe.toString(), "" + ranksSeed));
        return new ProcessBuilder(command);
    }

    private List<String> runCommand(String mode) {
        List<String> command = new ArrayList<>(List.of(Checkout.script("bluejay"), "run", "-n", "" + ranks));
        command.addAll(List.of("--mode", mode, "--staging", staging));
        command.addAll(List.of("--peer-timeout", "" + peerTimeout().toSeconds()));
        command.addAll(link == null ? List.of() : List.of("--link", link));
        command.addAll(dpuLink == null ? List.of() : List.of("--dpu-link", dpuLink));
        command.addAll(forRun);
        return command;
    }

    ProcessBuilder launch(Client client, Path pipe, long ranksSeed, Duration working) {
        boolean churns = faults == null;
        List<String> command = runCommand("always");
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
