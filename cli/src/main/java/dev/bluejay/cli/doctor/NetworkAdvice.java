package dev.bluejay.cli.doctor;

import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.run.Software;
import java.util.List;
import java.util.Map;

/** How to hold an MPI to one network. Each layer ignores the settings of the others. */
final class NetworkAdvice {
    private static final String LAYER = "OMPI_MCA_pml";

    private NetworkAdvice() {}

    /** On an RDMA NIC, Open MPI takes UCX unless it is told otherwise. */
    static String forHosts(Software software, Map<String, String> variables, boolean rdma) {
        if (!software.dialect().equals(Dialect.OPEN_MPI)) {
            return "UCX_NET_DEVICES=NAME, or on libfabric FI_TCP_IFACE=NAME";
        }
        return usesUcx(software.mpirunArguments(), variables, rdma)
                ? "UCX_NET_DEVICES=NAME"
                : "OMPI_MCA_btl_tcp_if_include=NAME";
    }

    static String forDpus(Software software, Map<String, String> variables, boolean rdma) {
        return "--dpu-env " + forHosts(software, variables, rdma);
    }

    private static boolean usesUcx(List<String> arguments, Map<String, String> variables, boolean rdma) {
        String layers = variables.getOrDefault(LAYER, "");
        for (int i = 1; i < arguments.size(); i++) {
            if (arguments.get(i - 1).equals("pml")) {
                layers = arguments.get(i);
            } else if (arguments.get(i).startsWith(LAYER + "=")) {
                layers = arguments.get(i).substring(LAYER.length() + 1);
            }
        }
        boolean excluding = layers.isEmpty() || layers.startsWith("^");
        return excluding ? rdma && !layers.contains("ucx") : layers.equals("ucx") || (rdma && layers.contains("ucx"));
    }
}
