package dev.bluejay.cli.site.emulated;

import static dev.bluejay.cli.shell.LaunchException.attempt;
import static dev.bluejay.cli.shell.Shell.concat;
import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.shell.LaunchException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A network namespace with a host name and an IPC namespace of its own. It has no name and no file: a process holds it open, and that ends
 * with its input, so the kernel takes the namespace down however the launcher ends.
 */
final class Namespace implements AutoCloseable {
    private static final String READY = "ready";

    /** Where Debian keeps tc, which is on no ordinary user's PATH. */
    private static final String WITH_SBIN = "PATH=$PATH:/usr/sbin:/sbin; set -e; ";

    private final Process holder;
    private final boolean ownsUsers;

    private Namespace(List<String> unshare, String hostname, boolean ownsUsers) {
        this.ownsUsers = ownsUsers;
        String script = "hostname " + hostname + "; ip link set lo up; echo " + READY + "; trap '' INT; read -r _";
        holder = start(concat(unshare, List.of("--net", "--uts", "--ipc")), script);
        String answer = holder.inputReader().lines().findFirst().orElse("");
        if (!answer.equals(READY)) {
            close();
            throw new LaunchException("--link needs iproute2, and either root or user namespaces, which this system"
                    + " may forbid (see the sysctl user.max_user_namespaces): " + answer);
        }
    }

    /** Makes the first namespace of a cluster. For anyone but a full root it comes with a user namespace. */
    static Namespace create(String hostname) {
        if (attempt("learn who the user is", () -> Files.getAttribute(Path.of("/proc/self"), "unix:uid"))
                .equals(0)) {
            try {
                return new Namespace(List.of("unshare"), hostname, false);
            } catch (LaunchException _) {
                // Root in a container may lack the capability, and yet be allowed what any user is.
            }
        }
        return new Namespace(List.of("unshare", "--map-root-user"), hostname, true);
    }

    /** Makes another, which this one's commands have the right to wire up. */
    Namespace createSibling(String hostname) {
        return new Namespace(concat(enter(), List.of("unshare")), hostname, ownsUsers);
    }

    long pid() {
        return holder.pid();
    }

    /** What to put before a command to run it in here. */
    List<String> enter() {
        return concat(enterFromSibling(), ownsUsers ? List.of("--user", "--preserve-credentials") : List.of());
    }

    /** The same for a process that is in the cluster's user namespace already, which cannot be entered twice. */
    List<String> enterFromSibling() {
        return List.of("nsenter", "--target", Long.toString(pid()), "--net", "--uts", "--ipc");
    }

    void run(String script) {
        Process process = start(enter(), script);
        String output = process.inputReader().lines().collect(joining(" "));
        if (process.onExit().join().exitValue() != 0) {
            throw new LaunchException("cannot set up the links: " + output.strip());
        }
    }

    @Override
    public void close() {
        holder.destroyForcibly().onExit().join();
    }

    private static Process start(List<String> prefix, String script) {
        ProcessBuilder shell = new ProcessBuilder(concat(prefix, List.of("/bin/sh", "-c", WITH_SBIN + script)));
        return attempt("run " + prefix.getFirst(), shell.redirectErrorStream(true)::start);
    }
}
