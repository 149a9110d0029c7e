package dev.bluejay.cli;

import dev.bluejay.cli.hostfile.Dpufile;
import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.Pairing;
import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.RawText;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.Environment;
import dev.bluejay.cli.site.remote.DpuSetup;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which DPUs there are, and what they have. A site may give them once for all its users. */
class DpuOptions {
    @Option(
            names = "--dpufile",
            paramLabel = "FILE",
            description = "The hosts' DPUs: 'HOST DPU' on each line, or only DPUs in the hosts' order. A line may end"
                    + " with address=IP. Default: as etc/site.options says.")
    private @Nullable Path dpufile;

    @Option(
            names = "--dpu-pattern",
            paramLabel = "PATTERN",
            description = "In place of a dpufile, the DPUs' names, such as {host}-bf.")
    private @Nullable String pattern;

    @Option(
            names = "--servers-per-dpu",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "How many servers share the ranks of a DPU's host, each on a core. Default: 1.")
    private @Nullable Integer serversEach;

    @Option(names = "--dpu-prefix", paramLabel = "DIR", description = "Where Bluejay is on the DPUs. Default: as here.")
    private @Nullable Path prefix;

    @Option(names = "--dpu-mpirun", paramLabel = "PATH", description = "The mpirun of the DPUs' Open MPI.")
    private @Nullable String mpirun;

    @Option(names = "--dpu-mpirun-args", paramLabel = "WORDS", description = "More arguments for that mpirun.")
    private List<String> mpirunArguments = List.of();

    @Option(
            names = "--dpu-setup",
            paramLabel = "FILE",
            description = "A script on the DPUs, such as that of a relocated MPI, which bash sources before all else.")
    private @Nullable Path script;

    @Option(
            names = "--dpu-env",
            paramLabel = "NAME[=VALUE]",
            description = "A variable for the servers and their mpirun. With no value it is yours, and 'UCX_*' is all"
                    + " of yours that begin so.")
    private List<String> variables = List.of();

    @Option(
            names = "--ssh",
            paramLabel = "WORDS",
            description = "How to reach hosts and DPUs from here, such as 'ssh -p 2222'. Default: ssh.")
    private @Nullable String ssh;

    boolean namesDpus() {
        return dpufile != null || pattern != null;
    }

    /** Takes from the site what the user has left out. Its variables are added to, and not replaced. */
    void fillFrom(DpuOptions site, Path siteFile) {
        if (!namesDpus()) {
            dpufile = site.dpufile == null ? null : siteFile.resolveSibling(site.dpufile);
            pattern = site.pattern;
        }
        serversEach = serversEach != null ? serversEach : site.serversEach;
        prefix = prefix != null ? prefix : site.prefix;
        mpirun = mpirun != null ? mpirun : site.mpirun;
        mpirunArguments = !mpirunArguments.isEmpty() ? mpirunArguments : site.mpirunArguments;
        script = script != null ? script : site.script;
        variables = Shell.concat(site.variables, variables);
        ssh = ssh != null ? ssh : site.ssh;
    }

    Pairing pairing(List<Host> hosts) {
        if (dpufile != null && pattern == null) {
            return new Dpufile(dpufile, hosts);
        }
        if (dpufile == null && pattern != null) {
            return Pairing.byPattern(pattern);
        }
        throw new LaunchException("name the hosts' DPUs with either --dpufile or --dpu-pattern");
    }

    int serversEach() {
        return Objects.requireNonNullElse(serversEach, 1);
    }

    Software software() {
        return new Software(
                PlacementOptions.installation("--dpu-prefix", prefix),
                new Launcher(Objects.requireNonNullElse(mpirun, Launcher.DEFAULT_NAME), Dialect.OPEN_MPI),
                PlacementOptions.words(mpirunArguments));
    }

    DpuSetup setup(List<String> interfaces) {
        if (script != null && !script.isAbsolute()) {
            throw new LaunchException("--dpu-setup is a file on other machines, so it must begin with /");
        }
        return new DpuSetup(script, Environment.choose("--dpu-env", variables, RawText.environment()), interfaces);
    }

    /** None unless it has been asked for. */
    Optional<Ssh> ssh() {
        return Optional.ofNullable(ssh).map(words -> words.isBlank() ? Ssh.DEFAULT : new Ssh(Shell.split(words)));
    }
}
