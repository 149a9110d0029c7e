package dev.bluejay.cli.site.emulated;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoresTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"5|5|5", "0-1|0|1", "0-2,8,10|0,1,2|8,10"})
    void halvesTheKernelsList(String list, String lower, String upper) {
        assertThat(Cores.parse(list).lowerHalf()).hasToString(lower);
        assertThat(Cores.parse(list).upperHalf()).hasToString(upper);
    }
}
