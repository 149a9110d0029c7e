/** Finds a machine's RDMA ports and network interfaces, and chooses where a server listens. */
@NullMarked
package dev.bluejay.cli.devices;

import org.jspecify.annotations.NullMarked;
