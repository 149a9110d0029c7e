/** Quantities as people write and read them. */
@NullMarked
package dev.bluejay.cli.units;

import org.jspecify.annotations.NullMarked;
