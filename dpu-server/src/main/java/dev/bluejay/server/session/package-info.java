/** The server's end of each host rank's connection. */
@NullMarked
package dev.bluejay.server.session;

import org.jspecify.annotations.NullMarked;
