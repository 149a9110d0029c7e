/** What a call means: its blocks, their sizes and their checks. Pure arithmetic. */
@NullMarked
package dev.bluejay.server.collective;

import org.jspecify.annotations.NullMarked;
