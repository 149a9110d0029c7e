package dev.bluejay.cli.profile;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.bluejay.cli.output.Json;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reports on made-up ranks, whose runs last a second. */
class ProfileReportTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            MPI_Alltoallv,       0,   alltoall,  false, blocks,        Alltoalls take 10.0%
            MPI_Alltoallw_init,  200, alltoall,  true,  overlaps,      Alltoalls take 10.0%
            MPI_Ibcast,          200, broadcast, false, overlaps,      Broadcasts take 10.0%
            MPI_Bcast_init,      1,   broadcast, true,  waits at once, Broadcasts take 10.0%
            MPI_Iallgatherv,     1,   allgather, false, waits at once, Allgathers take 10.0%
            MPI_Allgatherv_init, 200, allgather, true,  overlaps,      Allgathers take 10.0%
            """)
    void knowsEachCallsCollectiveAndHabit(
            String call, int workMs, String collective, boolean persistent, String habit, String verdict) {
        Profile profile = profileOf(row(call, 100, workMs));

        JsonNode row = Json.treeOf(profile).path("rows").path(0);
        assertThat(row.path("collective").asText()).isEqualTo(collective);
        assertThat(row.path("persistent").asBoolean()).isEqualTo(persistent);
        assertThat(row.path("habit").asText()).isEqualTo(habit);
        assertThat(profile.verdict()).startsWith(verdict);
    }

    @Test
    void addsUpDifferentCollectivesAndKeepsTheirColumnsInLine() {
        String table =
                ProfileFormat.TABLE.render(profileOf(row("MPI_Allgatherv_init", 100, 40) + row("MPI_Ibcast", 50, 300)));

        assertThat(table)
                .startsWith("Collective calls of 1 rank")
                .contains("Collectives take 15.0% of the run. Offload could save at most 9.0%");
        assertThat(table.lines().filter(line -> line.startsWith("MPI_")).map(String::length))
                .hasSize(2)
                .containsOnly(table.lines().toList().get(3).length());
    }

    @Test
    void takesNoQuickRootForAnImbalance() {
        String even = row("MPI_Ialltoall", 20, 300);

        assertThat(profileOf(even + row("MPI_Ibcast", 1, 300), even + row("MPI_Ibcast", 200, 300))
                        .advice())
                .singleElement()
                .asString()
                .startsWith("One rank spends only 0.1% of the run in broadcasts, as a root may.");
    }

    @Test
    void findsAnImbalanceThatBroadcastsWouldHide() {
        String even = row("MPI_Ibcast", 400, 400);

        assertThat(profileOf(even + row("MPI_Iallgather", 2, 100), even + row("MPI_Iallgather", 100, 100))
                        .advice())
                .singleElement()
                .asString()
                .startsWith("One rank spends only 0.2% of the run in allgathers. If the others");
    }

    @Test
    void saysWhichCallsItWouldHaveSeen() {
        assertThat(profileOf("").verdict()).contains("no alltoall call", "no non-blocking or persistent broadcast");
    }

    private static String row(String call, int exposedMs, int workMs) {
        return "%s 2 1024 1024 10 20480 %d000000 %d000000 %d000000 0 \n"
                .formatted(call, exposedMs, workMs, Math.min(exposedMs, workMs));
    }

    private static Profile profileOf(String... rowsByRank) {
        List<String> lines = Stream.of(rowsByRank)
                .flatMap(rows -> ("bluejay-profile 1 " + rowsByRank.length + " 1000000000\n" + rows + "end").lines())
                .toList();
        return Profile.of(RankProfile.findAll(lines));
    }
}
