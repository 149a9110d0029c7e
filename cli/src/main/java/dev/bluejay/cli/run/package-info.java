/** A run's life, whatever the site: it starts the servers and a program, and leaves nothing behind. */
@NullMarked
package dev.bluejay.cli.run;

import org.jspecify.annotations.NullMarked;
