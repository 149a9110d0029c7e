/** Ballots, by which hosts agree without waiting for each other. Servers only add up the votes. */
@NullMarked
package dev.bluejay.server.ballot;

import org.jspecify.annotations.NullMarked;
