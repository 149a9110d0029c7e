package dev.bluejay.client;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import org.jspecify.annotations.Nullable;

/** Who carries out a group's calls. The caller holds the client's lock. */
interface Backend {
    /** A call that needs nothing more but to be posted. */
    interface PreparedCall {
        /** Starts it, and ends {@code pending} when it is over. */
        void post(PendingCall pending);
    }

    /** Says why no such call can be made here, whatever its arguments. */
    @Nullable
    Fault findLack(Operation operation, boolean persistent);

    /** Takes a call that is free of faults. Only a persistent one may be posted twice. Throws if it cannot pin. */
    PreparedCall prepare(Call call, Registrations send, Registrations receive, boolean persistent);

    /** Lets the other ranks know that this one cannot take part in the next call, and then ends {@code pending}. */
    void postFault(Fault fault, PendingCall pending);

    /** Ends the calls that are over. */
    void poll();

    /** Sleeps for a short while, or until a call may be over. */
    void nap();

    /**
     * Opens a further group of the same members, with an order of its own. All members do so in one order. The caller
     * does not hold the lock, since this may wait for them.
     */
    Backend openChild(Client client);

    void close();
}
