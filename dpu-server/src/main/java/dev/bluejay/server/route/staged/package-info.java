/** The route on which every byte passes through the staging of its sender's server and of its receiver's. */
@NullMarked
package dev.bluejay.server.route.staged;

import org.jspecify.annotations.NullMarked;
