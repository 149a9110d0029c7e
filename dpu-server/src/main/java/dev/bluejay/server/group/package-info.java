/** Groups, and the gathering of their requests into jobs. */
@NullMarked
package dev.bluejay.server.group;

import org.jspecify.annotations.NullMarked;
