/** How a job's bytes travel: the interface of a route, the job that it carries, and staging. */
@NullMarked
package dev.bluejay.server.route;

import org.jspecify.annotations.NullMarked;
