package dev.bluejay.client;

import dev.bluejay.protocol.Operation;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What became of a rank's calls of one collective, for the launcher's summary. */
final class Counts {
    private final String prefix;
    private final Map<String, Long> stagedCallsByReason = new HashMap<>();
    private long succeededCalls;
    private long failedCalls;

    Counts(Operation.Kind kind) {
        prefix = switch (kind) {
            case ALLTOALL -> "";
            case BROADCAST -> "broadcast ";
            case ALLGATHER -> "allgather ";
        };
    }

    void add(boolean succeeded, @Nullable String reasonToStage) {
        if (!succeeded) {
            failedCalls++;
            return;
        }
        succeededCalls++;
        if (reasonToStage != null) {
            stagedCallsByReason.merge(reasonToStage, 1L, Long::sum);
        }
    }

    /** Its lines of the rank's file. */
    String describe(boolean offloaded) {
        StringBuilder lines = new StringBuilder();
        lines.append(prefix + succeededCalls + (offloaded ? " offloaded\n" : " with mode off\n"));
        lines.append(prefix + failedCalls + " failed\n");
        long directCalls = offloaded ? succeededCalls : 0;
        for (Map.Entry<String, Long> staged : stagedCallsByReason.entrySet()) {
            lines.append(prefix + "staged " + staged.getValue() + " " + staged.getKey() + "\n");
            directCalls -= staged.getValue();
        }
        return directCalls == 0 ? lines.toString() : lines + prefix + "direct " + directCalls + "\n";
    }
}
