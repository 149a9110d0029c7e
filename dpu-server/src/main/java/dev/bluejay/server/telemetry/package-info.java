/** The view inside a server: surveys of its state, and the metrics, spans and trace of its jobs. */
@NullMarked
package dev.bluejay.server.telemetry;

import org.jspecify.annotations.NullMarked;
