/** Where a run's processes start. Each site has a package below this one, which holds what they share. */
@NullMarked
package dev.bluejay.cli.site;

import org.jspecify.annotations.NullMarked;
