package dev.bluejay.cli.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LibraryVersionTest {
    @Test
    void namesEachMpiByItsOwnWords() {
        assertReads("Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4", "Open MPI", "4.1.4");
        assertReads("MPICH Version:\t4.0.2", "MPICH", "4.0.2");
        assertReads("MVAPICH Version:        4.1", "MVAPICH", "4.1");
        assertReads("Intel(R) MPI Library 2021.17 for Linux* OS", "Intel MPI", "2021.17");
    }

    private static void assertReads(String text, String name, String number) {
        assertThat(LibraryVersion.parse("mpi-library " + text)).contains(new LibraryVersion(name, number));
    }
}
