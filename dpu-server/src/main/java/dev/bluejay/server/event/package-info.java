/** All that the engine knows of those who observe it. */
@NullMarked
package dev.bluejay.server.event;

import org.jspecify.annotations.NullMarked;
