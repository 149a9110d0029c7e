package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.Cleanup;

/** Where a run's ranks and servers go. */
public interface Cluster {
    int ranks();

    /** What the ranks are started with. */
    Software hostSoftware();

    String describe();

    /** Makes it ready for one run. */
    Site open(Cleanup cleanup);
}
