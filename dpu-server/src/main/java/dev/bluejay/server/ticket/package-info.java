/** How servers agree on which jobs run, and in what order. */
@NullMarked
package dev.bluejay.server.ticket;

import org.jspecify.annotations.NullMarked;
