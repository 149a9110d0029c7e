/** The benchmark: the ranks that take samples, and the report made from them. */
@NullMarked
package dev.bluejay.cli.bench;

import org.jspecify.annotations.NullMarked;
