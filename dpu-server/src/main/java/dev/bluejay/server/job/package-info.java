/** Groups, their jobs, and the pipeline that moves a job's chunks through staging. */
@NullMarked
package dev.bluejay.server.job;

import org.jspecify.annotations.NullMarked;
