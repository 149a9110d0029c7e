package dev.bluejay.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SummaryTest {
    @Test
    void addsUpTheRanksAndSaysWhichAreMissing(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("rank-0"), "60 offloaded\n2 below threshold\n0 failed\n");
        Files.writeString(folder.resolve("rank-1"), "2 below threshold\n60 offloaded\n");

        assertThat(Summary.read(folder, 2)).hasToString("offloaded 120 of 124 alltoall calls (4 below threshold)");
        assertThat(Summary.read(folder, 3).toString()).endsWith("(4 below threshold, no counts from 1 rank)");
        assertThat(Summary.read(folder, 2).describeRoutes()).isEmpty();
    }

    @Test
    void saysWhichRoutesWereTakenAndWhyInALineOfItsOwn() {
        Summary summary = Summary.of(
                List.of(
                        "rank-0",
                        "9 offloaded",
                        "direct 5",
                        "staged 3 in place",
                        "staged 1 since a wall",
                        "rank-1",
                        "9 offloaded",
                        "direct 5",
                        "staged 3 in place",
                        "staged 1 since a wall"),
                2);

        assertThat(summary).hasToString("offloaded 18 of 18 alltoall calls");
        assertThat(summary.describeRoutes()).contains("routes: 10 direct, 8 staged (6 in place, 2 since a wall)");
        assertThat(summary.findObstacle()).contains("a wall");
    }
}
