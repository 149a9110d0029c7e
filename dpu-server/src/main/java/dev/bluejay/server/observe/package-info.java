/** What status, metrics and traces share: records of jobs, and a channel between servers. */
@NullMarked
package dev.bluejay.server.observe;

import org.jspecify.annotations.NullMarked;
