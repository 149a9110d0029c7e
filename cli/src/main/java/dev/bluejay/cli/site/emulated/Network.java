package dev.bluejay.cli.site.emulated;

import dev.bluejay.cli.site.Role;
import java.util.List;
import java.util.Map;

/** What lies between emulated nodes, as far as mpirun must know. */
interface Network extends AutoCloseable {
    /** The start of an mpirun command that puts so many processes of one role on each node, in order. */
    List<String> mpirun(String mpirun, Role role, List<Integer> processesByNode);

    /** The Open MPI parameters without which a job would leave this network. */
    Map<String, String> parameters();

    @Override
    void close();
}
