package dev.bluejay.cli.run;

import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.shell.Cleanup;
import java.util.Optional;

/** Where a run's ranks and servers go. Each site implements this and {@link Site}. */
public interface Cluster {
    int ranks();

    /** What the ranks are started with. */
    Software hostSoftware();

    String describe();

    /** If all runs on this machine, the cores that stand for the DPUs', as a list such as {@code 2,3}. */
    Optional<String> emulatedDpuCores();

    default boolean isEmulated() {
        return emulatedDpuCores().isPresent();
    }

    /**
     * Settles how hosts reach their servers, and finds what mistakes it can before anything starts. This is where other
     * machines are first contacted: with the mode off, only the hosts.
     */
    TransportSetup chooseTransport(TransportOptions asked, Mode mode);

    /** Refuses more ranks than its servers take. It contacts nothing. */
    void checkRanksPerServer();

    /** For a run with no servers, refuses hosts that cannot take it. */
    default void checkHosts() {}

    /** Makes it ready for one run. */
    Site open(Cleanup cleanup);
}
