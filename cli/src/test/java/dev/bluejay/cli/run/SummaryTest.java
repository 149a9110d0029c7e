package dev.bluejay.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SummaryTest {
    @Test
    void addsUpTheRanksAndSaysWhichAreMissing() {
        List<String> lines = List.of(
                "rank-0",
                "60 offloaded",
                "2 below threshold",
                "0 failed",
                "rank-1",
                "2 below threshold",
                "60 offloaded");

        assertThat(Summary.of(lines, 2)).hasToString("offloaded 120 of 124 alltoall calls (4 below threshold)");
        assertThat(Summary.of(lines, 3).toString()).endsWith("(4 below threshold, no counts from 1 rank)");
        assertThat(Summary.of(lines, 2).alltoalls().describeRoutes()).isEmpty();
        assertThat(Summary.of(lines, 2).alltoalls().describeLesson()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            90 while learning, 9 as the program waits at once   | not offloaded: the program waits at once; put work
            3 offloaded, 9 as offload was slower                | not all offloaded: offload was tried, and was slower
            2 as offload was slower, 9 as nothing is left to hide | not offloaded: the host's MPI already ends the calls
            4 on a communicator made past Bluejay               | not offloaded: Bluejay did not see the communicator
            4 while learning                                    | not offloaded: the program ended before auto had learned
            4 while learning, 1 within one node                 | not offloaded: the program ended before auto had learned
            """)
    void saysWhatWasLearnedOfMostCalls(String outcomes, String lesson) {
        assertThat(Summary.of(List.of(outcomes.split(", ")), 0)
                        .alltoalls()
                        .describeLesson()
                        .orElseThrow())
                .startsWith(lesson);
    }

    @Test
    void hasNoLessonWhereLearningLedToOffload() {
        assertThat(Summary.of(List.of("8 while learning", "2 as offload was slower", "90 offloaded"), 0)
                        .alltoalls()
                        .describeLesson())
                .isEmpty();
    }

    @Test
    void namesTheCausesOfRedoneCallsAndOfALoss() {
        Summary summary = Summary.of(
                List.of(
                        "3 redone by the host",
                        "redone 1 no pins",
                        "redone 2 a cut",
                        "lost 1 hearsay",
                        "lost 1 a cut",
                        "lost 1 hearsay"),
                0);

        assertThat(summary).hasToString("offloaded 0 of 3 alltoall calls (3 redone by the host)");
        assertThat(summary.alltoalls().describeRedone())
                .containsExactly("the host redid 2 calls: a cut", "the host redid 1 call: no pins");
        assertThat(summary.findLoss()).contains("a cut");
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
        assertThat(summary.alltoalls().describeRoutes())
                .contains("routes: 10 direct, 8 staged (6 in place, 2 since a wall)");
        assertThat(summary.alltoalls().findObstacle()).contains("a wall");
    }

    @Test
    void givesEachOtherCollectiveThatWasCalledLinesOfItsOwn() {
        Summary summary = Summary.of("""
                rank-0
                2 offloaded
                direct 2
                allgather 9 as the program waits at once
                broadcast 4 offloaded
                broadcast 1 redone by the host
                broadcast direct 3
                broadcast staged 1 with small blocks
                broadcast redone 1 a cut
                lost 1 a cut
                rank-1
                broadcast 5 offloaded
                broadcast direct 5
                """.lines().toList(), 3);

        assertThat(summary.describe(true))
                .containsExactly(
                        "routes: 2 direct, 0 staged",
                        "offloaded 2 of 2 alltoall calls (no counts from 1 rank)",
                        "broadcast routes: 8 direct, 1 staged (1 with small blocks)",
                        "offloaded 9 of 10 broadcast calls (1 redone by the host)",
                        "the host redid 1 broadcast call: a cut",
                        "offloaded 0 of 9 allgather calls (9 as the program waits at once)",
                        "allgather not offloaded: the program waits at once; put work between MPI_Iallgather and its wait");
        assertThat(summary.describe(false)).hasSize(6).noneMatch(line -> line.contains("not offloaded"));
    }

    @Test
    void beginsWithAlltoallEvenIfItWasNotCalled() {
        assertThat(Summary.of(List.of("rank-0", "allgather 3 with mode off"), 1).describe(true))
                .containsExactly(
                        "offloaded 0 of 0 alltoall calls", "offloaded 0 of 3 allgather calls (3 with mode off)");
    }
}
