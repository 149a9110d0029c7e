/** The messages of hosts and servers as validated values, and their encoding. */
@NullMarked
package dev.bluejay.protocol;

import org.jspecify.annotations.NullMarked;
