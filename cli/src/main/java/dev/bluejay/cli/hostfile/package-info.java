/** Reads which hosts and DPUs a run has, and deals the ranks out to them. It resolves no name and contacts nothing. */
@NullMarked
package dev.bluejay.cli.hostfile;

import org.jspecify.annotations.NullMarked;
