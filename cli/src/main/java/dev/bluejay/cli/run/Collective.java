package dev.bluejay.cli.run;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What Bluejay offloads, each with its v, w and persistent forms. */
public enum Collective {
    ALLTOALL("MPI_Ialltoall"),
    BROADCAST("MPI_Ibcast"),
    ALLGATHER("MPI_Iallgather");

    private final String nonblockingCall;

    Collective(String nonblockingCall) {
        this.nonblockingCall = nonblockingCall;
    }

    public String nonblockingCall() {
        return nonblockingCall;
    }

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
