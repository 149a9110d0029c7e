/** The seam between servers. Only this package knows MPI. */
@NullMarked
package dev.bluejay.server.exchange;

import org.jspecify.annotations.NullMarked;
