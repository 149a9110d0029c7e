package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @ParameterizedTest
    @CsvSource({
        "rdmacm://192.0.2.1:7471, rdmacm, 192.0.2.1:7471",
        "rdmacm://[2001:db8::1]:7471, rdmacm, [2001:db8::1]:7471",
        "local://a://b, local, a://b"
    })
    void readsWhatItWrites(String text, String provider, String endpoint) {
        assertThat(Address.parse(text))
                .isEqualTo(new Address(provider, endpoint))
                .hasToString(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "192.0.2.1:7471", "://name", "local://", "local:/name"})
    void quotesTextThatIsNoAddress(String text) {
        assertThatThrownBy(() -> Address.parse(text))
                .isInstanceOf(TransportException.class)
                .hasMessageStartingWith("'" + text + "' is not a server address");
    }
}
