package dev.bluejay.transport;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeEach;

class OfiVerbsTransportTest extends TransportContract {
    @BeforeEach
    @Override
    void startServer() {
        assumeTrue(
                NativeTransport.ofiProviders().contains("verbs"),
                "libfabric finds no RDMA device; run this under scripts/soft-roce to get one");
        super.startServer();
    }

    @Override
    String provider() {
        return "ofi+verbs";
    }
}
