package dev.bluejay.cli.mpi;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a launcher must know of emulated nodes.
 *
 * @param files the folder for the job's own files
 * @param sharesCores whether there are more processes than cores
 * @param bridge with none, all nodes are this machine
 * @param arguments the user's, which the launcher gets too
 */
public record Emulation(
        Path files, boolean sharesCores, @Nullable Bridge bridge, Arguments arguments) {
    /** Ends the refusal of an option. */
    static final String NEEDS_LINKS = " needs nodes that mpirun can tell apart; add --link unshaped";

    /**
     * The network between the nodes.
     *
     * @param address the launcher's own
     * @param agent a shell script that stands in for ssh
     */
    public record Bridge(String device, String address, Path agent) {}

    String device() {
        return bridge == null ? "lo" : bridge.device();
    }

    /** UCX shares memory within an IPC namespace, and so within a node. */
    void confineUcx(Map<String, String> environment) {
        environment.putIfAbsent("UCX_TLS", "self,sm,tcp");
        environment.put("UCX_NET_DEVICES", device());
    }
}
