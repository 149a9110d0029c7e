package dev.bluejay.server.collective;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import org.jspecify.annotations.Nullable;

/** The operation of some requests, and one rank that has asked for it. */
public record Intent(Operation operation, int rank) {
    /** That of a job with no sound request, which is never compared. */
    public static final Intent NONE = new Intent(Operation.ALLTOALL, -1);

    public @Nullable Fault findDisagreement(Intent other) {
        return operation.equals(other.operation)
                ? null
                : Fault.badRequest("calls disagree: rank " + rank + " calls " + operation.describe() + ", and rank "
                        + other.rank + " " + other.operation.describe());
    }
}
