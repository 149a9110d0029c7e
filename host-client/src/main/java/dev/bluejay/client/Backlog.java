package dev.bluejay.client;

import dev.bluejay.protocol.HostMessage;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Back-pressure. Past a window, a request is held until earlier ones have ended, in its group's order. Each group may
 * always have one with the server, since its members may wait for that before they post any other.
 */
final class Backlog {
    private static final class Queue {
        final ArrayDeque<HostMessage> held = new ArrayDeque<>();
        int admitted;
    }

    private final int window;
    private final Map<Long, Queue> queueByGroup = new HashMap<>();
    private final Set<Queue> waiting = new LinkedHashSet<>();
    private int admitted;

    Backlog(int window) {
        this.window = window;
    }

    /** Whether the request may be sent now. If not, it is held. */
    boolean tryAdmit(long group, HostMessage request) {
        Queue queue = queueByGroup.computeIfAbsent(group, _ -> new Queue());
        if (queue.held.isEmpty() && tryCharge(queue)) {
            return true;
        }
        queue.held.add(request);
        waiting.add(queue);
        return false;
    }

    /** A held request that may now be sent, if there is one. */
    @Nullable
    HostMessage admitNext() {
        for (Iterator<Queue> queues = waiting.iterator(); queues.hasNext(); ) {
            Queue queue = queues.next();
            if (tryCharge(queue)) {
                if (queue.held.size() == 1) {
                    queues.remove();
                }
                return queue.held.remove();
            }
        }
        return null;
    }

    void onEnded(long group) {
        admitted--;
        queueByGroup.computeIfPresent(
                group, (_, queue) -> --queue.admitted == 0 && queue.held.isEmpty() ? null : queue);
    }

    void clear() {
        queueByGroup.clear();
        waiting.clear();
        admitted = 0;
    }

    private boolean tryCharge(Queue queue) {
        if (admitted >= window && queue.admitted > 0) {
            return false;
        }
        admitted++;
        queue.admitted++;
        return true;
    }
}
