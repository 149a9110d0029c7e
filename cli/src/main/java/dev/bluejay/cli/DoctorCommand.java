package dev.bluejay.cli;

import dev.bluejay.cli.doctor.Doctor;
import dev.bluejay.cli.doctor.MachineChecks;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Role;
import dev.bluejay.cli.site.remote.RemoteCluster;
import dev.bluejay.cli.site.slurm.Allocation;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = {
            "Checks that this machine, or every host and DPU, can offload, and says what to do if not.",
            "Give it the placement and server options of your run. It exits with 1 if a check fails."
        },
        footer = "  bluejay doctor --hostfile hosts --dpufile dpus")
final class DoctorCommand implements Callable<Integer> {
    @Mixin
    private PlacementOptions placement = new PlacementOptions();

    @Mixin
    private ServerOptions serverOptions = new ServerOptions();

    @Option(
            names = "--srun",
            paramLabel = "WORDS",
            description = "Start the trial with srun and these options, as in --srun=--mpi=pmix, and not with mpirun.")
    private @Nullable String srun;

    @Option(names = Doctor.ROLE_OPTION, hidden = true)
    private @Nullable Role role;

    @Option(names = Doctor.ADDRESS_OPTION, hidden = true)
    private List<String> addresses = List.of();

    @Override
    public Integer call() {
        Doctor doctor = new Doctor(System.out);
        if (role != null) {
            doctor.report("this machine", checks(role).findings(placement.launcher(Launcher::onPath), null));
            return doctor.conclude();
        }
        Cluster cluster = srun != null
                ? placement.forSrun().forOneTaskEach(Shell.split(srun))
                : placement.cluster(null, false, Launcher::onPath);
        Supplier<ServerSetup> setup = () -> serverOptions.setUp(cluster, Mode.ALWAYS);
        if (cluster instanceof RemoteCluster remote) {
            doctor.checkMachines(remote, setup);
        } else {
            if (Allocation.exists(System.getenv())) {
                doctor.warnOfUncheckedAllocation();
            }
            Launcher named = cluster.hostSoftware().launcher();
            doctor.report("this machine", checks(Role.SERVERS).findings(Launcher.ofOpenMpi(), named));
            doctor.checkTransfer(cluster, setup);
        }
        return doctor.conclude();
    }

    private MachineChecks checks(Role as) {
        return new MachineChecks(as, serverOptions.transportOptions(addresses), serverOptions.stagingBytes());
    }
}
