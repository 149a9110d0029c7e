/** Nodes emulated on this machine, in shared memory or behind links. */
@NullMarked
package dev.bluejay.cli.site.emulated;

import org.jspecify.annotations.NullMarked;
