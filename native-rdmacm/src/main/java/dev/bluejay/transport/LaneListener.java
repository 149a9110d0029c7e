package dev.bluejay.transport;

/** Receives one lane's events, in order. A listener may use or close any lane, but must not poll. */
public interface LaneListener {
    void onMessage(byte[] message);

    /** Everything that the peer posted before this immediate has landed. */
    void onImmediate(int immediate);

    /** The oldest open {@link Lane#post} has ended well. */
    void onCompleted();

    /** The last event. The lane has been closed, and its open posts will never complete. */
    void onLost(String cause);
}
