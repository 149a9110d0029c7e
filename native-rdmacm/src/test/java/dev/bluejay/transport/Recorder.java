package dev.bluejay.transport;

import java.util.ArrayList;
import java.util.List;

/** Keeps what a lane has reported. */
final class Recorder implements LaneListener {
    final List<byte[]> messages = new ArrayList<>();
    final List<Integer> immediates = new ArrayList<>();
    final List<String> losses = new ArrayList<>();
    int completions;

    /** Runs after each message or immediate has been recorded. */
    Runnable onArrival = () -> {};

    @Override
    public void onMessage(byte[] message) {
        messages.add(message);
        onArrival.run();
    }

    @Override
    public void onImmediate(int immediate) {
        immediates.add(immediate);
        onArrival.run();
    }

    @Override
    public void onCompleted() {
        completions++;
    }

    @Override
    public void onLost(String cause) {
        losses.add(cause);
    }

    boolean isLost() {
        return !losses.isEmpty();
    }
}
