/** The Jazzer targets of {@code scripts/fuzz}. An input's first byte picks the decoder, and the rest is for that. */
package dev.bluejay.server.fuzz;
