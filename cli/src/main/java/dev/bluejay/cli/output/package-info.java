/** What all reports share: their files, and the making of text, JSON and SVG. */
@NullMarked
package dev.bluejay.cli.output;

import org.jspecify.annotations.NullMarked;
