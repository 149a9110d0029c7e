package dev.bluejay.cluster.library;

class SystemOpenMpiTest extends ProgramsContract {
    SystemOpenMpiTest() {
        super(Build.SYSTEM);
    }
}
