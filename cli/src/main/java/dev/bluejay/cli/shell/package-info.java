/** Starts and ends processes, here and through ssh, and writes commands for a shell. */
@NullMarked
package dev.bluejay.cli.shell;

import org.jspecify.annotations.NullMarked;
