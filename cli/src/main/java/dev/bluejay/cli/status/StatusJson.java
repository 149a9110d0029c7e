package dev.bluejay.cli.status;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.status.WaitReport;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** The status as one JSON object on one line. Scripts rely on the names of these records' components. */
public record StatusJson(
        long pid,
        String command,
        boolean complete,
        List<Integer> silentServers,
        List<ServerJson> servers,
        List<WaitJson> waits) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .build();

    record ServerJson(
            int server,
            String machine,
            List<Integer> sessions,
            JobsJson jobs,
            long stagingBytes,
            long stagingUsedBytes,
            long readBytes,
            long writtenBytes,
            double jobsPerS,
            long readBytesPerS,
            long writtenBytesPerS,
            RoutesJson routes,
            int dataLanes,
            Map<String, Long> collectives) {}

    /** The jobs that are done, by their route. */
    record RoutesJson(long direct, long staged) {}

    record JobsJson(long gathering, long ready, long running, long done, long failed) {}

    /** A group is text, since it has more bits than many readers' numbers. */
    record WaitJson(
            String group,
            long call,
            long seconds,
            List<Integer> ranksToPost,
            List<Integer> ranksToTransfer,
            List<Integer> servers,
            String collective) {}

    public static String render(Status status) {
        StatusJson whole = new StatusJson(
                status.run().pid(),
                status.run().command(),
                status.isComplete(),
                status.silentServers().stream().boxed().toList(),
                status.now().getSnapshotsList().stream()
                        .map(state -> of(state, status))
                        .toList(),
                WaitReport.findIn(status.now()).stream().map(StatusJson::of).toList());
        try {
            return JSON.writeValueAsString(whole) + "\n";
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ServerJson of(Snapshot state, Status status) {
        Counts counts = state.getCounts();
        return new ServerJson(
                state.getServer(),
                state.getMachine(),
                state.getSessionsList().stream().sorted().toList(),
                new JobsJson(
                        counts.getGathering(),
                        counts.getReady(),
                        counts.getRunning(),
                        counts.getDone(),
                        counts.getFailed()),
                state.getStagingBytes(),
                state.getBusyBytes(),
                counts.getReadBytes(),
                counts.getWrittenBytes(),
                status.perSecond(state, Counts::getDone),
                Math.round(status.perSecond(state, Counts::getReadBytes)),
                Math.round(status.perSecond(state, Counts::getWrittenBytes)),
                new RoutesJson(counts.getDoneDirect(), counts.getDone() - counts.getDoneDirect()),
                state.getDataLanes(),
                JobRecord.doneByCollective(counts));
    }

    private static WaitJson of(WaitReport wait) {
        return new WaitJson(
                Long.toString(wait.job.group()),
                wait.job.sequence() + 1,
                wait.seconds(),
                wait.ranksToPost.stream().boxed().toList(),
                wait.ranksToTransfer.stream().boxed().toList(),
                wait.servers.stream().boxed().toList(),
                wait.collective());
    }
}
