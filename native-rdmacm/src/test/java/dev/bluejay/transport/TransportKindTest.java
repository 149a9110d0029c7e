package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.bluejay.transport.TransportKind.Trait;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransportKindTest {
    @Test
    void namesTheSameTransportsAsTheCLibrary() {
        Throwable refusal = catchThrowable(() -> NativeTransport.open("pigeon", Transport.DEFAULT_PEER_TIMEOUT));

        assertThat(String.valueOf(refusal).replaceFirst(".*choose one of: ", "").split(", ", -1))
                .containsExactlyInAnyOrderElementsOf(Stream.of(TransportKind.values())
                        .map(TransportKind::provider)
                        .toList());
    }

    @Test
    void putsLibfabricOnRdmaPortsOnlyWithVerbs() {
        assertThat(Stream.of("rdmacm", "ofi+verbs", "ofi+tcp", "ofi", "local"))
                .filteredOn(provider -> TransportKind.has(provider, Trait.RDMA))
                .containsExactly("rdmacm", "ofi+verbs");
    }
}
