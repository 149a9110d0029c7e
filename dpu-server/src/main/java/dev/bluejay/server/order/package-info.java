/** The coordinator, which puts jobs and departures in one order for all servers. */
@NullMarked
package dev.bluejay.server.order;

import org.jspecify.annotations.NullMarked;
