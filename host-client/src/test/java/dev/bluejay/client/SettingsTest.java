package dev.bluejay.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @ParameterizedTest
    @CsvSource({"1,a", "2,ab", "3,abc", "5,aabbc", "7,aaabbcc"})
    void dealsRanksOutInRuns(int ranks, String servers) {
        Settings settings = new Settings(Map.of("BLUEJAY_SERVERS", "local://a,local://b, local://c"));

        assertThat(IntStream.range(0, ranks)
                        .mapToObj(rank -> settings.serverOf(rank, ranks).endpoint())
                        .collect(Collectors.joining()))
                .isEqualTo(servers);
    }

    @Test
    void namesTheNearestToAnUnknownVariable() {
        Settings settings = new Settings(Map.of("BLUEJAY_mod", "off", "BLUEJAY_CACHE", "0", "BLUEJAYS", "2"));

        assertThat(settings.warnings())
                .containsExactly("ignoring the unknown variable BLUEJAY_mod; did you mean BLUEJAY_MODE?");
    }

    @Test
    void knowsTheSameVariablesAsTheCLibrary() throws IOException {
        String source = Files.readString(Path.of("src/main/c/settings.c"));

        assertThat(Pattern.compile("\\{\"(BLUEJAY_\\w+)\"")
                        .matcher(source)
                        .results()
                        .map(row -> row.group(1)))
                .containsExactlyElementsOf(Settings.KNOWN);
    }

    @Test
    void namesABadOrMissingVariable() {
        Settings settings = new Settings(Map.of("BLUEJAY_MODE", "on", "BLUEJAY_CONNECT_TIMEOUT", "soon"));

        assertThatThrownBy(settings::offloads).hasMessage("BLUEJAY_MODE is 'on', but must be auto, always or off");
        assertThatThrownBy(settings::connectTimeout).hasMessageStartingWith("BLUEJAY_CONNECT_TIMEOUT is 'soon'");
        assertThatThrownBy(() -> settings.serverOf(0, 1)).hasMessageStartingWith("BLUEJAY_SERVERS is not set");
    }
}
