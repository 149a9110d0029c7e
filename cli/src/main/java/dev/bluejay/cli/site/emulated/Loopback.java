package dev.bluejay.cli.site.emulated;

import dev.bluejay.cli.site.Role;
import java.util.List;
import java.util.Map;

/** No network at all: to MPI, every node is this machine. */
final class Loopback implements Network {
    @Override
    public List<String> mpirun(String mpirun, Role role, List<Integer> processesByNode) {
        return List.of(
                mpirun,
                "--host",
                "localhost:"
                        + processesByNode.stream().mapToInt(Integer::intValue).sum());
    }

    @Override
    public Map<String, String> parameters() {
        return Map.of("btl_tcp_if_include", "lo", "oob_tcp_if_include", "lo");
    }

    @Override
    public void close() {}
}
