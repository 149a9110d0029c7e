package dev.bluejay.cluster.library;

import org.junit.jupiter.api.Tag;

/** Programs on conda-forge's Open MPI 5, with the servers left on the machine's. */
@Tag("long")
class OpenMpi5Test extends ProgramsContract {
    OpenMpi5Test() {
        super(Build.OPENMPI5);
    }
}
