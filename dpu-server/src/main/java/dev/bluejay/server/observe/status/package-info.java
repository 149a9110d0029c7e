/** What the servers are doing now, and whom their jobs wait for. */
@NullMarked
package dev.bluejay.server.observe.status;

import org.jspecify.annotations.NullMarked;
