package dev.bluejay.client;

/**
 * One rank's part of a collective call. After it has ended, in success or in failure, nothing touches its buffers.
 * Testing and waiting also advance the host's own MPI, as {@code MPI_Test} and {@code MPI_Wait} do.
 */
public sealed interface OffloadRequest permits PendingCall, PersistentRequest {
    /**
     * Returns whether all the data has arrived, without waiting.
     *
     * @throws BluejayException if the call has failed; the receive buffer's blocks then hold anything
     */
    boolean test();

    /**
     * Waits until all the data has arrived.
     *
     * @throws BluejayException if the call has failed; the receive buffer's blocks then hold anything
     */
    void waitFor();
}
