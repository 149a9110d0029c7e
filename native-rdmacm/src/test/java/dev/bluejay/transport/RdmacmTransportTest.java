package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeEach;

class RdmacmTransportTest extends TransportContract {
    @BeforeEach
    @Override
    void startServer() {
        NativeTransport.Suggestion suggestion = NativeTransport.suggest();
        if (Boolean.getBoolean("bluejay.requireRdma")) {
            assertThat(suggestion.provider()).as(suggestion.reason()).isEqualTo("rdmacm");
        }
        assumeTrue(
                suggestion.provider().equals("rdmacm"),
                suggestion.reason() + "; run this under scripts/soft-roce to get a device");
        super.startServer();
    }

    @Override
    String provider() {
        return "rdmacm";
    }
}
