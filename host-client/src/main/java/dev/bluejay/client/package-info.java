/** Offloaded collectives for Java programs that use mpi.jar. Start at {@link dev.bluejay.client.Bluejay}. */
@NullMarked
package dev.bluejay.client;

import org.jspecify.annotations.NullMarked;
