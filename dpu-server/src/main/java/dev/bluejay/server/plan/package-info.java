/** How a job is cut into chunks, and where each byte of a chunk lies. Pure arithmetic. */
@NullMarked
package dev.bluejay.server.plan;

import org.jspecify.annotations.NullMarked;
