package dev.bluejay.client;

import dev.bluejay.protocol.Fault;

/** Who carries out a group's calls. The caller holds the client's lock. */
interface Backend {
    /** Starts a call that is free of faults, and ends {@code pending} when it is over. Throws if it cannot pin. */
    void post(Call call, PendingCall pending);

    /** Lets the other ranks know that this one cannot take part in the next call, and then ends {@code pending}. */
    void postFault(Fault fault, PendingCall pending);

    /** Ends the calls that are over. */
    void poll();

    /** Sleeps for a short while, or until a call may be over. */
    void nap();

    void close();
}
