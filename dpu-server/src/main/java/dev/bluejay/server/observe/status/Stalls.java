package dev.bluejay.server.observe.status;

import dev.bluejay.server.route.staged.Chunk;
import dev.bluejay.server.route.staged.Passage;
import dev.bluejay.server.route.staged.Pipeline;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Knows how long the pipeline has stood still, and logs once which ranks have held it for a minute. Where a thread of
 * the host moves its data, a stopped host holds up a job that is running.
 */
public final class Stalls {
    private final Pipeline pipeline;
    private final Patience patience;
    private long pipelineSteps;
    private long stalledLooks;

    public Stalls(Pipeline pipeline, Consumer<String> log) {
        this.pipeline = pipeline;
        patience = new Patience(log);
    }

    public void poll(long nowNs) {
        if (!patience.tryLook(nowNs)) {
            return;
        }
        stalledLooks = pipeline.steps() == pipelineSteps && !pipeline.isEmpty() ? stalledLooks + 1 : 0;
        pipelineSteps = pipeline.steps();
        Chunk chunk = pipeline.oldestTransferring();
        if (chunk != null && stalledLooks == Patience.LIMIT_NS / Patience.PERIOD_NS) {
            patience.complain(chunk.passage().job, chunk.ranksTransferring(), "to let data through");
        }
    }

    /** The job at the front of the pipeline, if no chunk has moved for a second or more. */
    public List<Snapshot.Stall> current() {
        if (stalledLooks == 0 || pipeline.steps() != pipelineSteps) {
            return List.of();
        }
        long seconds = TimeUnit.NANOSECONDS.toSeconds(stalledLooks * Patience.PERIOD_NS);
        Chunk chunk = pipeline.oldestTransferring();
        if (chunk != null) {
            List<Integer> ranks = chunk.ranksTransferring().stream().boxed().toList();
            return List.of(new Snapshot.Stall(chunk.passage().job.id(), seconds, ranks, List.of()));
        }
        Passage oldest = pipeline.oldestNeedingTeam();
        return oldest == null
                ? List.of()
                : List.of(new Snapshot.Stall(
                        oldest.job.id(),
                        seconds,
                        List.of(),
                        oldest.job.placement().servers()));
    }
}
