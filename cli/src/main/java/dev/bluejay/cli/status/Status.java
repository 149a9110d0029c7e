package dev.bluejay.cli.status;

import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.RunStatus;
import dev.bluejay.server.observe.proto.Snapshot;
import java.util.BitSet;
import java.util.function.ToLongFunction;

/** A run's state, with the rates since an earlier one. */
public record Status(LiveRun run, RunStatus before, RunStatus now) {
    private static final double NS_PER_S = 1e9;

    public boolean isComplete() {
        return now.getServers() > 0 && silentServers().isEmpty();
    }

    BitSet silentServers() {
        BitSet silent = new BitSet();
        silent.set(0, now.getServers());
        now.getSnapshotsList().forEach(state -> silent.clear(state.getServer()));
        return silent;
    }

    /** It is 0 for a server that did not answer before, or has been started anew. */
    double perSecond(Snapshot state, ToLongFunction<Counts> count) {
        Snapshot earlier = before.getSnapshotsList().stream()
                .filter(each -> each.getServer() == state.getServer())
                .findFirst()
                .orElse(state);
        long growth = count.applyAsLong(state.getCounts()) - count.applyAsLong(earlier.getCounts());
        return growth <= 0 ? 0 : growth * NS_PER_S / (state.getTimeNs() - earlier.getTimeNs());
    }
}
