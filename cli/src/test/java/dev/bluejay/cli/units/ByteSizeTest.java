package dev.bluejay.cli.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ByteSizeTest {
    @ParameterizedTest
    @CsvSource({"0,0 B", "1025b,1025 B", "64k,64 KiB", "1536KB,1536 KiB", "16 MiB,16 MiB", "4096G,4096 GiB"})
    void readsWhatPeopleWriteAndPrintsItExactly(String written, String printed) {
        assertThat(ByteSize.format(ByteSize.parse(written))).isEqualTo(printed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "1.5M", "M", "1T", "99999999999G"})
    void refusesTheRest(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ByteSize.parse(text))
                .withMessageContaining("is not a size");
    }
}
