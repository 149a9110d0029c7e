package dev.bluejay.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.observe.Survey;
import dev.bluejay.server.observe.status.Snapshot;
import dev.bluejay.server.observe.status.Snapshot.Counts;
import dev.bluejay.server.observe.status.Snapshot.Posts;
import dev.bluejay.server.observe.status.Snapshot.Stall;
import dev.bluejay.server.observe.status.Snapshot.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StatusTest {
    private static final JobId THIRD_CALL = new JobId(0, 2);
    private static final List<Member> MEMBERS =
            List.of(new Member(0, 0), new Member(1, 0), new Member(2, 1), new Member(3, 1));
    private static final Snapshot WAITING =
            state(0, Map.of(0, 3L, 1, 2L), List.of(new Waiting(THIRD_CALL, 4, MEMBERS)), List.of());

    @Test
    void mergesTheRanksThatHaveNotPosted() {
        assertThat(holdups(WAITING, state(1, Map.of(2, 2L, 3, 9L), List.of(), List.of())))
                .containsExactly("call 3 on group 0 has waited 4 s for ranks 1-2 to post");
    }

    @Test
    void blamesNoRankOfAServerThatIsSilent() {
        assertThat(holdups(WAITING))
                .containsExactly("call 3 on group 0 has waited 4 s for rank 1 to post, and for server 1");
    }

    @Test
    void blamesAStoppedRankAndNotTheServersThatWaitWithIt() {
        assertThat(holdups(
                        state(0, Map.of(), List.of(), List.of(new Stall(THIRD_CALL, 2, List.of(), List.of(0, 1)))),
                        state(1, Map.of(), List.of(), List.of(new Stall(THIRD_CALL, 3, List.of(3), List.of())))))
                .containsExactly("call 3 on group 0 has waited 3 s for rank 3 to let data through");
    }

    @Test
    void takesRatesOnTheServersOwnClock() {
        Counts counts = new Counts(0, 0, 1, 50, 0, 8 << 20, 4 << 20);
        Snapshot later =
                new Snapshot(0, 2_000_000_000, List.of(), counts, 1 << 20, 1 << 18, List.of(), List.of(), List.of());

        assertThat(new Status(new LiveRun(ProcessHandle.current().pid(), Path.of("")), survey(WAITING), survey(later))
                        .toText())
                .containsPattern("25% of 1 MiB +25.0 +4.0 +2.0\nserver 1 does not answer\n");
    }

    private static List<String> holdups(Snapshot... states) {
        return Holdup.findIn(Survey.decode(survey(states).encode())).stream()
                .map(Holdup::describe)
                .toList();
    }

    private static Survey survey(Snapshot... states) {
        return new Survey(
                2,
                Stream.of(states).map(state -> new Survey.Answer("dpu", state)).toList());
    }

    private static Snapshot state(int server, Map<Integer, Long> posts, List<Waiting> waiting, List<Stall> stalls) {
        Counts none = new Counts(0, 0, 0, 0, 0, 0, 0);
        return new Snapshot(server, 0, List.of(), none, 1 << 20, 0, List.of(new Posts(0, posts)), waiting, stalls);
    }
}
