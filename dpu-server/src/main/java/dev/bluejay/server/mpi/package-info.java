/** The exchange over Open MPI, through mpi.jar or the Foreign Function API. */
@NullMarked
package dev.bluejay.server.mpi;

import org.jspecify.annotations.NullMarked;
