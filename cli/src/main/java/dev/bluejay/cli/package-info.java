/** The {@code bluejay} command: options in, and one line out for each mistake. */
@NullMarked
package dev.bluejay.cli;

import org.jspecify.annotations.NullMarked;
