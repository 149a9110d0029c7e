package dev.bluejay.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.PostCounts;
import dev.bluejay.server.observe.proto.RunStatus;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.proto.Wait;
import dev.bluejay.server.observe.status.WaitReport;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatusTest {
    private static final Snapshot WAITING = state(0).addGroups(
                    PostCounts.newBuilder().addAllRanks(List.of(0, 1)).addAllRequests(List.of(3L, 2L)))
            .addWaiting(thirdCall(4).addAllRanks(List.of(0, 1, 2, 3)).addAllServers(List.of(0, 0, 1, 1)))
            .build();

    private static final Snapshot LATER = WAITING.toBuilder()
            .setTimeNs(2_000_000_000)
            .setBusyBytes(1 << 18)
            .addAllSessions(List.of(1, 0))
            .setCounts(Counts.newBuilder()
                    .setRunning(1)
                    .setDone(50)
                    .setReadBytes(8 << 20)
                    .setWrittenBytes(4 << 20))
            .build();

    private static final Status STATUS =
            new Status(new LiveRun(ProcessHandle.current().pid(), Path.of("")), run(WAITING), run(LATER));

    @Test
    void mergesTheRanksThatHaveNotPosted() {
        PostCounts.Builder posts =
                PostCounts.newBuilder().addAllRanks(List.of(2, 3)).addAllRequests(List.of(2L, 9L));
        assertThat(waits(WAITING, state(1).addGroups(posts).build()))
                .containsExactly("call 3 on group 0 has waited 4 s for ranks 1-2 to post");
    }

    @Test
    void blamesNoRankOfAServerThatIsSilent() {
        assertThat(waits(WAITING))
                .containsExactly("call 3 on group 0 has waited 4 s for rank 1 to post, and for server 1");
    }

    @Test
    void blamesAStoppedRankAndNotTheServersThatWaitWithIt() {
        assertThat(waits(
                        state(0).setStall(thirdCall(2).addAllServers(List.of(0, 1)))
                                .build(),
                        state(1).setStall(thirdCall(3).addRanks(3)).build()))
                .containsExactly("call 3 on group 0 has waited 3 s for rank 3 to let data through");
    }

    @Test
    void takesTheCollectiveOfAWaitFromAServerThatKnowsIt() {
        assertThat(waits(
                        state(0).setStall(thirdCall(2).setCollective("unknown")).build(),
                        state(1).setStall(
                                        thirdCall(2).setCollective("allgather").addRanks(3))
                                .build()))
                .containsExactly("call 3 on group 0 (allgather) has waited 2 s for rank 3 to let data through");
    }

    @Test
    void hasAColumnForEachCollectiveDoneUnlessAllWereAlltoalls() {
        Counts.Builder counts = Counts.newBuilder().setDone(2).putDoneByCollective("alltoall", 2);
        assertThat(text(counts)).containsPattern(" staged\n.* 2\n");

        counts.setDone(5).putDoneByCollective("broadcast", 0).putDoneByCollective("allgather", 3);
        assertThat(text(counts)).containsPattern(" staged +alltoall +allgather\n.* 5 +2 +3\n");
    }

    @Test
    void takesRatesOnTheServersOwnClock() {
        assertThat(StatusText.render(STATUS))
                .containsPattern("25% of 1 MiB +25.0 +4.0 +2.0 +0 +50\nserver 1 does not answer\n");
    }

    @Test
    void keepsTheFieldsOfItsJson() {
        assertThat(StatusJson.render(STATUS))
                .startsWith("{\"pid\":" + ProcessHandle.current().pid() + ",\"command\":\"bluejay ")
                .endsWith("""
                        "complete":false,"silent_servers":[1],"servers":[{"server":0,"machine":"dpu","sessions":[0,1],\
                        "jobs":{"gathering":0,"ready":0,"running":1,"done":50,"failed":0},\
                        "staging_bytes":1048576,"staging_used_bytes":262144,"read_bytes":8388608,"written_bytes":4194304,\
                        "jobs_per_s":25.0,"read_bytes_per_s":4194304,"written_bytes_per_s":2097152,\
                        "routes":{"direct":0,"staged":50},"data_lanes":0,\
                        "collectives":{"alltoall":50,"broadcast":0,"allgather":0}}],\
                        "waits":[{"group":"0","call":3,"seconds":4,"ranks_to_post":[1],"ranks_to_transfer":[],"servers":[1],\
                        "collective":"alltoall"}]}
                        """);
    }

    private static String text(Counts.Builder counts) {
        RunStatus now = run(state(0).setCounts(counts).build());
        return StatusText.render(new Status(STATUS.run(), now, now));
    }

    private static List<String> waits(Snapshot... states) {
        return WaitReport.findIn(run(states)).stream().map(WaitReport::describe).toList();
    }

    private static RunStatus run(Snapshot... states) {
        return RunStatus.newBuilder()
                .setServers(2)
                .addAllSnapshots(List.of(states))
                .build();
    }

    private static Snapshot.Builder state(int server) {
        return Snapshot.newBuilder().setServer(server).setMachine("dpu").setStagingBytes(1 << 20);
    }

    private static Wait.Builder thirdCall(long seconds) {
        return Wait.newBuilder().setSequence(2).setSeconds(seconds);
    }
}
