package dev.bluejay.cli.status;

import dev.bluejay.server.observe.Survey;
import dev.bluejay.server.observe.status.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** A run's state, with the rates since an earlier survey. */
public record Status(LiveRun run, Survey before, Survey now) {
    private static final double NS_PER_S = 1e9;

    public boolean isComplete() {
        return now.servers() > 0 && silentServers().isEmpty();
    }

    public String toText() {
        return StatusText.render(this);
    }

    public String toJson() {
        return StatusJson.render(this);
    }

    List<Survey.Answer> answers() {
        return IntStream.range(0, now.servers())
                .mapToObj(now::answerOf)
                .flatMap(Optional::stream)
                .toList();
    }

    List<Integer> silentServers() {
        return IntStream.range(0, now.servers())
                .filter(server -> now.answerOf(server).isEmpty())
                .boxed()
                .toList();
    }

    /** It is 0 for a server that did not answer before, or has been started anew. */
    double perSecond(Snapshot state, ToLongFunction<Snapshot.Counts> count) {
        Snapshot earlier =
                before.answerOf(state.server()).map(Survey.Answer::snapshot).orElse(state);
        long growth = count.applyAsLong(state.counts()) - count.applyAsLong(earlier.counts());
        return growth <= 0 ? 0 : growth * NS_PER_S / (state.timeNs() - earlier.timeNs());
    }
}
