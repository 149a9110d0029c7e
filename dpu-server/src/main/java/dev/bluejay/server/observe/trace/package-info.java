/** When each job and chunk did what: spans for a collector, and timelines for a trace file. */
@NullMarked
package dev.bluejay.server.observe.trace;

import org.jspecify.annotations.NullMarked;
