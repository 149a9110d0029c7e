/** Real hosts and DPUs, reached through ssh. */
@NullMarked
package dev.bluejay.cli.site.remote;

import org.jspecify.annotations.NullMarked;
