/** What a program's collectives cost it on the host, and the most that offload could save. */
@NullMarked
package dev.bluejay.cli.profile;

import org.jspecify.annotations.NullMarked;
