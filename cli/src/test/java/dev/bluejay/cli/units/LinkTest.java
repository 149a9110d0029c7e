package dev.bluejay.cli.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinkTest {
    @ParameterizedTest
    @CsvSource({
        "4gbit,4000000000,4 Gbit/s",
        "2.5 Gbit/s,2500000000,2.5 Gbit/s",
        "500mbit,500000000,500 Mbit/s",
        "unshaped,0,unshaped"
    })
    void readsARate(String written, long bitsPerSecond, String printed) {
        assertThat(Link.parse(written)).isEqualTo(new Link(bitsPerSecond)).hasToString(printed);
    }

    /** To tc, bps means bytes, which is too easily misread. */
    @ParameterizedTest
    @ValueSource(strings = {"", "4", "4gbps", "0gbit", "-1gbit", "5000gbit"})
    void refusesTheRest(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Link.parse(text)).withMessageContaining("neither a rate");
    }
}
