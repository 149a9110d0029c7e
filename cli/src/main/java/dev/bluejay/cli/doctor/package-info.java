/** Whether a machine or a cluster can offload, and if not, why. */
@NullMarked
package dev.bluejay.cli.doctor;

import org.jspecify.annotations.NullMarked;
