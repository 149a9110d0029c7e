/** Brings what servers know of themselves to the user: the status of a run, and its trace. */
@NullMarked
package dev.bluejay.cli.status;

import org.jspecify.annotations.NullMarked;
