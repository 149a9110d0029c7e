/** Starts the servers and a program, and leaves nothing behind. */
@NullMarked
package dev.bluejay.cli.launch;

import org.jspecify.annotations.NullMarked;
