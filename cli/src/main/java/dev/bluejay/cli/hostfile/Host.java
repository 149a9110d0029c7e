package dev.bluejay.cli.hostfile;

import java.util.OptionalInt;

/**
 * A machine for the program's ranks.
 *
 * @param slots how many ranks it takes, if the user has said so
 * @param origin where the user has named it
 */
public record Host(String name, OptionalInt slots, String origin, Login login) {
    public Host(String name, OptionalInt slots, String origin) {
        this(name, slots, origin, Login.USUAL);
    }

    /** As mpirun counts a line of a file that gives slots elsewhere. */
    int slotsOrOne() {
        return slots.orElse(1);
    }

    String describe() {
        return name + " (" + origin + ")";
    }
}
