/** The direct route: a server reads from any member, and writes to its own. */
@NullMarked
package dev.bluejay.server.route.direct;

import org.jspecify.annotations.NullMarked;
