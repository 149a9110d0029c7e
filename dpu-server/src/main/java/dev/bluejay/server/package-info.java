/** One server rank: its engine, and the loop that drives it. */
@NullMarked
package dev.bluejay.server;

import org.jspecify.annotations.NullMarked;
