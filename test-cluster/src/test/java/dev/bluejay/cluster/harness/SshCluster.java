package dev.bluejay.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The machines host1, host2, dpu1 and dpu2, and a login node, as {@code machines.sh} makes them. */
public final class SshCluster implements AutoCloseable {
    private static final List<String> MACHINES = List.of("host1", "host2", "dpu1", "dpu2");

    private final Running holder;
    private final List<ProcessHandle> daemons;
    private final Set<ProcessHandle> services;

    /** The folder gets the keys and the user's home. */
    public SshCluster(Path folder) {
        this(
                "ssh-cluster",
                folder,
                lines -> assertThat(lines)
                        .hasSameSizeAs(MACHINES)
                        .allMatch(line -> line.startsWith("Server listening")));
    }

    /** Here only the DPUs have an sshd. The folder also gets the profile for a shell on the login node. */
    public static SshCluster underSlurm(Path folder) {
        assumeTrue(Files.exists(Path.of("/usr/sbin/slurmd")), "there is no Slurm: scripts/test --all installs it");
        return new SshCluster(
                "slurm-cluster", folder, lines -> assertThat(lines).contains("ready"));
    }

    private SshCluster(String script, Path folder, Consumer<List<String>> assertReady) {
        Launch.assumeUserNamespaces();
        Optional<Path> sshd = Stream.of(Path.of("/usr/sbin/sshd"), Checkout.ROOT.resolve(".cache/openssh/bin/sshd"))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(sshd.isPresent(), "there is no sshd: scripts/test installs one where there is micromamba");
        ProcessBuilder command = new ProcessBuilder("unshare", "--map-root-user", "--net", "--mount", "--uts");
        Stream.of(
                        Checkout.ROOT.resolve("test-cluster/src/test/sh/" + script),
                        sshd.orElseThrow(),
                        Checkout.INSTALLATION,
                        Path.of(System.getProperty("java.home")),
                        folder)
                .forEach(path -> command.command().add(path.toString()));
        holder = new Running(command, Duration.ofMinutes(1));
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(
                        () -> assertReady.accept(holder.awaitOutput("").lines().toList()));
        daemons = holder.handle().children().flatMap(ProcessHandle::children).toList();
        services = Set.copyOf(holder.handle().descendants().toList());
    }

    /**
     * What every run here needs. Open MPI would also try the link between a host and its DPU, which leads to no other
     * node.
     */
    public static String[] options() {
        return Stream.concat(Stream.of(dpuOptions()), Stream.of(hostOption())).toArray(String[]::new);
    }

    public static String hostOption() {
        return "--mpirun-args=--mca btl_tcp_if_include eth0 --mca oob_tcp_if_include eth0 --mca mpi_yield_when_idle 1";
    }

    /** Those that apply whatever the hosts' MPI is. */
    public static String[] dpuOptions() {
        return new String[] {
            "--dpu-prefix=/run/arm build",
            "--dpu-mpirun-args=--mca btl_tcp_if_include eth0 --mca oob_tcp_if_include eth0",
            "--staging=16MiB"
        };
    }

    /** What to put before a command to run it on the login node, as the user. */
    public String[] enter() {
        return new String[] {
            "nsenter",
            "--target",
            "" + holder.handle().pid(),
            "--user",
            "--preserve-credentials",
            "--net",
            "--mount",
            "--uts",
            "--wd=.",
            "unshare",
            "--map-user=1000",
            "--map-group=1000"
        };
    }

    /** The processes of all hosts and DPUs, but for the daemons that they started with. */
    public List<ProcessHandle> processes() {
        return daemons.stream()
                .flatMap(ProcessHandle::descendants)
                .filter(process -> !services.contains(process))
                .toList();
    }

    public List<ProcessHandle> processesWith(String argument) {
        return holder.descendantsWith(argument);
    }

    /** What lies in /dev/shm and TMPDIR of any machine. */
    public List<Path> files() {
        Stream<Path> memory = Stream.concat(Stream.of(holder.handle()), daemons.stream())
                .map(process -> rootOf(process).resolve("dev/shm"));
        Stream<Path> temporary =
                MACHINES.stream().map(name -> rootOf(holder.handle()).resolve("run/" + name));
        return Stream.concat(memory, temporary)
                .flatMap(folder -> Checkout.list(folder).stream())
                .toList();
    }

    @Override
    public void close() {
        holder.close();
    }

    private static Path rootOf(ProcessHandle process) {
        return Path.of("/proc/" + process.pid() + "/root");
    }
}
