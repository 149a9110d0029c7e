package dev.bluejay.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bluejay.cli.output.Outputs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputsTest {
    private final Outputs<Report> outputs = new Outputs<>(Format.TABLE);

    @TempDir
    Path folder;

    @Test
    void replacesAFileOnlyWithTheResult() throws IOException {
        Path file = Files.writeString(folder.resolve("results.csv"), "earlier");

        outputs.add(Format.CSV, file);
        assertThat(file).hasContent("earlier");

        assertThat(write()).isEqualTo(Format.TABLE.render(Examples.report()));
        assertThat(file).hasContent(Format.CSV.render(Examples.report()));
        assertThat(folder.toFile().list()).containsExactly("results.csv");
    }

    @Test
    void createsNothingBeforeThereIsAResult() {
        outputs.add(Format.CSV, folder.resolve("results.csv"));

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void writesThroughALink() throws IOException {
        Path file = Files.createFile(folder.resolve("results.csv"));
        Path link = Files.createSymbolicLink(folder.resolve("latest.csv"), file);

        outputs.add(Format.CSV, link);
        write();

        assertThat(link).isSymbolicLink();
        assertThat(file).isNotEmptyFile();
    }

    @Test
    void printsAFormInPlaceOfTheTable() {
        outputs.add(Format.JSON, Path.of("-"));

        assertThat(write()).isEqualTo(Format.JSON.render(Examples.report()));
    }

    @Test
    void refusesWhatCannotBeWritten() {
        assertThatThrownBy(() -> outputs.add(Format.CSV, folder)).hasMessageContaining("it is a folder");
        assertThatThrownBy(() -> outputs.add(Format.CSV, folder.resolve("missing/results.csv")))
                .hasMessageContaining("its folder does not exist");
    }

    @Test
    void refusesTwoFormsInOnePlace() {
        outputs.add(Format.JSON, Path.of("-"));
        outputs.add(Format.CSV, folder.resolve("results"));

        assertThatThrownBy(() -> outputs.add(Format.PLOT, Path.of("-"))).hasMessageContaining("two forms");
        assertThatThrownBy(() -> outputs.add(Format.PLOT, folder.resolve("./results")))
                .hasMessageContaining("two forms");
    }

    private String write() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        outputs.write(Examples.report(), new PrintStream(printed, true, UTF_8));
        return printed.toString(UTF_8);
    }
}
