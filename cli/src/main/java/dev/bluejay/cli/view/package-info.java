/** Brings what servers know of themselves to the user: the status of a run, and its trace. */
@NullMarked
package dev.bluejay.cli.view;

import org.jspecify.annotations.NullMarked;
