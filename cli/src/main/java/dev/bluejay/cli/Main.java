package dev.bluejay.cli;

import dev.bluejay.cli.hostfile.HostfileException;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.RawText;
import dev.bluejay.cli.units.Link;
import dev.bluejay.server.cluster.ExchangeException;
import dev.bluejay.server.observe.TelemetryException;
import dev.bluejay.transport.TransportException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
        name = "bluejay",
        description = "Offloads MPI alltoall, broadcast and allgather to a server on each node's DPU.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpWidth = 100,
        footerHeading = "%nExample:%n",
        footer = "  bluejay run -n 4 -- ./app")
public class Main {
    /** With every command, for help and for the shells' completion. */
    @Command(
            subcommands = {
                ProfileCommand.class,
                RunCommand.class,
                SrunCommand.class,
                ServeCommand.class,
                StatusCommand.class,
                BenchCommand.class,
                DoctorCommand.class,
                DevicesCommand.class
            })
    static final class WithAllCommands extends Main {}

    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine(args.length == 0 ? "" : args[0]).execute(RawText.arguments(args)));
    }

    /** Reading a command's options takes picocli long, and every server would pay for all. */
    private static CommandLine commandLine(String name) {
        CommandLine commandLine = Stream.of(
                        WithAllCommands.class.getAnnotation(Command.class).subcommands())
                .filter(command -> command.getAnnotation(Command.class).name().equals(name))
                .findFirst()
                .map(command -> new CommandLine(new Main()).addSubcommand(new CommandLine(command)))
                .orElseGet(() -> new CommandLine(new WithAllCommands()));
        return commandLine
                .registerConverter(Path.class, RawText::path)
                .registerConverter(Link.class, text -> Converters.read(Link::parse, text))
                .registerConverter(Duration.class, Converters::seconds)
                .registerConverter(InetSocketAddress.class, Converters::listener)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setStopAtPositional(true)
                .setParameterExceptionHandler((mistake, _) -> onBadUsage(mistake))
                .setExecutionExceptionHandler(Main::onFailure);
    }

    private static int onBadUsage(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        List<String> suggestions =
                mistake instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        String hint = suggestions.isEmpty()
                ? "see " + command.getCommandSpec().qualifiedName() + " --help"
                : "did you mean " + suggestions.getFirst() + "?";
        command.getErr().println("bluejay: " + mistake.getMessage() + "; " + hint);
        return ExitCode.USAGE;
    }

    /** What the user can mend gets one line for each problem. Anything else is a bug, and keeps its stack trace. */
    private static int onFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof LaunchException
                || failure instanceof TelemetryException
                || failure instanceof HostfileException
                || failure instanceof TransportException
                || failure instanceof ExchangeException) {
            List<String> problems = failure instanceof LaunchException launch
                    ? launch.problems()
                    : List.of(String.valueOf(failure.getMessage()));
            problems.forEach(problem -> command.getErr().println("bluejay: " + problem));
            return ExitCode.SOFTWARE;
        }
        throw failure;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {Installation.version()};
        }
    }
}
