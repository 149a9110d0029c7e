package dev.bluejay.server.observe;

import dev.bluejay.server.cluster.ControlMessage.JobId;

/**
 * One phase of a chunk in a slot, or of a whole job.
 *
 * @param bytes what a chunk has read or written, or a job's largest block
 */
public record Slice(JobId job, Phase phase, int slot, long chunk, long startNs, long endNs, long bytes) {
    /** The slot of a whole job's phase. */
    public static final int NO_SLOT = -1;
}
