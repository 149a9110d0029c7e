/** Metrics for Prometheus. */
@NullMarked
package dev.bluejay.server.observe.metrics;

import org.jspecify.annotations.NullMarked;
