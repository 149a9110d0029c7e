/** The seam between a host rank and its server, and the Java face of the C library behind it. */
@NullMarked
package dev.bluejay.transport;

import org.jspecify.annotations.NullMarked;
