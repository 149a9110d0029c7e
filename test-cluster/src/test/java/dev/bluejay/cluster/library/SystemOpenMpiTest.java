package dev.bluejay.cluster.library;

import org.junit.jupiter.api.Order;

/** It takes the longest, so it starts first. */
@Order(1)
class SystemOpenMpiTest extends ProgramsContract {
    SystemOpenMpiTest() {
        super(Build.SYSTEM);
    }
}
