/** What connects the servers: the exchange, and the messages that they send over it. */
@NullMarked
package dev.bluejay.server.cluster;

import org.jspecify.annotations.NullMarked;
