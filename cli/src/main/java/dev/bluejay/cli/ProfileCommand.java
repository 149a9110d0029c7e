package dev.bluejay.cli;

import dev.bluejay.cli.output.Outputs;
import dev.bluejay.cli.profile.Profile;
import dev.bluejay.cli.profile.ProfileFormat;
import dev.bluejay.cli.profile.RankProfile;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Run;
import dev.bluejay.cli.shell.LaunchException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "profile",
        preprocessor = ProgramOptions.Reader.class,
        description = {
            "Runs an MPI program with no servers, and shows what its collectives cost and the most that offload could save.",
            ProgramOptions.HELP
        },
        footer = {
            "  bluejay profile -n 64 --hostfile hosts -- ./app input.dat",
            "  bluejay profile -n 4 --link 1gbit --plot profile.svg -- ./app",
            "  bluejay profile --from profiles"
        })
final class ProfileCommand implements Callable<Integer> {
    private static final List<String> OF_THE_REPORT = List.of("--from", "--json", "--plot");

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private ProgramOptions programs = new ProgramOptions();

    @Mixin
    private PlacementOptions placement = new PlacementOptions();

    @Option(
            names = "--from",
            paramLabel = "FOLDER",
            description = "Run nothing, and read what ranks with BLUEJAY_PROFILE=FOLDER have left.")
    private @Nullable Path from;

    @Option(
            names = "--json",
            paramLabel = "FILE",
            description = "Also write JSON. For either form, - is standard output, in place of the table; the program's"
                    + " output then goes to standard error.")
    private @Nullable Path json;

    @Option(names = "--plot", paramLabel = "FILE", description = "Also write an SVG chart.")
    private @Nullable Path plot;

    @Override
    public Integer call() {
        Outputs<Profile> outputs = new Outputs<>(ProfileFormat.TABLE);
        Optional.ofNullable(json).ifPresent(file -> outputs.add(ProfileFormat.JSON, file));
        Optional.ofNullable(plot).ifPresent(file -> outputs.add(ProfileFormat.PLOT, file));
        if (from == null) {
            return run(outputs);
        }
        boolean onlyReports = spec.commandLine().getParseResult().matchedOptions().stream()
                .map(OptionSpec::longestName)
                .allMatch(OF_THE_REPORT::contains);
        if (!onlyReports || !programs.isEmpty()) {
            throw new ParameterException(spec.commandLine(), "--from runs nothing, and takes only --json and --plot");
        }
        outputs.write(Profile.of(RankProfile.readAll(from)), System.out);
        return ExitCode.OK;
    }

    private int run(Outputs<Profile> outputs) {
        if (!programs.hasProgram()) {
            throw new ParameterException(spec.commandLine(), "give -n RANKS and a PROGRAM, or else --from FOLDER");
        }
        if (placement.isLeftToFirstTask()) {
            return ExitCode.OK;
        }
        Cluster cluster = placement.hostsAlone(programs);
        Program program = Program.findAll(programs.sections(), cluster.hostSoftware(), true);
        cluster.checkHosts();
        Run.Profiled run = Run.profile(cluster, program, outputs.printsTable() ? null : System.err::println);
        List<RankProfile> profiles = RankProfile.findAll(run.lines());
        if (!profiles.isEmpty()) {
            outputs.write(Profile.of(profiles), System.out);
        } else if (run.status() == 0) {
            throw new LaunchException(
                    "no rank left a profile: the program never called MPI_Finalize, or has MPI linked statically");
        } else {
            System.err.println("bluejay: there is no profile, since the program failed before MPI_Finalize");
        }
        return run.status();
    }
}
