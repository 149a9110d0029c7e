/** Which MPI a program uses, and how to speak to that MPI's launcher. */
@NullMarked
package dev.bluejay.cli.mpi;

import org.jspecify.annotations.NullMarked;
