package dev.bluejay.transport;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class RdmacmTransportTest extends TransportContract {
    @BeforeEach
    @Override
    void startServer() {
        assumeTrue(isInGuest(), "run this under scripts/soft-roce to get a device");
        super.startServer();
    }

    @Override
    String provider() {
        return "rdmacm";
    }

    @ParameterizedTest
    @FieldSource("dev.bluejay.transport.Programs#ADMISSION_CASES")
    void boundsItsPeers(String name) {
        Programs.assertPasses("admission_processes", provider(), name);
    }
}
