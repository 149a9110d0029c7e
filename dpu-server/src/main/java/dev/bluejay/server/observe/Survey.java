package dev.bluejay.server.observe;

import static java.util.stream.Collectors.toMap;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.observe.status.Snapshot;
import dev.bluejay.server.observe.status.Snapshot.Counts;
import dev.bluejay.server.observe.status.Snapshot.Posts;
import dev.bluejay.server.observe.status.Snapshot.Stall;
import dev.bluejay.server.observe.status.Snapshot.Waiting;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The state of those of a run's servers that have answered in time. */
public record Survey(int servers, List<Answer> answers) {
    /** To be raised with every change of the encoding, since the reader may come from another installation. */
    private static final int FORMAT = 1;

    public record Answer(String machine, Snapshot snapshot) {}

    public Optional<Answer> answerOf(int server) {
        return answers.stream()
                .filter(answer -> answer.snapshot().server() == server)
                .findFirst();
    }

    public byte[] encode() {
        Packer out = new Packer().putInt(FORMAT).putInt(servers);
        return out.putAll(answers, answer -> put(out, answer)).toBytes();
    }

    public static Survey decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (in.getInt() != FORMAT) {
            throw new TelemetryException("that run is of another version of Bluejay; use that version's status");
        }
        return new Survey(in.getInt(), Packer.list(in, () -> answer(in)));
    }

    static Packer put(Packer out, Answer answer) {
        Snapshot state = answer.snapshot();
        Counts counts = state.counts();
        out.put(answer.machine()).putInt(state.server()).putLong(state.timeNs()).putAll(state.sessions(), out::putInt);
        out.putLong(counts.gathering()).putLong(counts.ready()).putLong(counts.running());
        out.putLong(counts.done())
                .putLong(counts.failed())
                .putLong(counts.readBytes())
                .putLong(counts.writtenBytes());
        out.putLong(state.stagingBytes()).putLong(state.busyBytes());
        out.putAll(state.groups(), posts -> put(out, posts));
        out.putAll(state.waiting(), waiting -> put(out, waiting));
        return out.putAll(state.stalls(), stall -> put(out, stall));
    }

    static Answer answer(ByteBuffer in) {
        String machine = Packer.text(in);
        Snapshot state = new Snapshot(
                in.getInt(),
                in.getLong(),
                numbers(in),
                new Counts(
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong()),
                in.getLong(),
                in.getLong(),
                Packer.list(in, () -> posts(in)),
                Packer.list(in, () -> new Waiting(Packer.job(in), in.getLong(), members(in))),
                Packer.list(in, () -> new Stall(Packer.job(in), in.getLong(), numbers(in), numbers(in))));
        return new Answer(machine, state);
    }

    private static void put(Packer out, Posts posts) {
        out.putLong(posts.group());
        out.putAll(posts.byRank().entrySet(), rank -> out.putInt(rank.getKey()).putLong(rank.getValue()));
    }

    private static void put(Packer out, Waiting waiting) {
        out.put(waiting.job()).putLong(waiting.seconds());
        out.putAll(waiting.members(), member -> out.putInt(member.rank()).putInt(member.server()));
    }

    private static void put(Packer out, Stall stall) {
        out.put(stall.job()).putLong(stall.seconds());
        out.putAll(stall.ranks(), out::putInt).putAll(stall.servers(), out::putInt);
    }

    private static Posts posts(ByteBuffer in) {
        long group = in.getLong();
        List<Map.Entry<Integer, Long>> ranks = Packer.list(in, () -> Map.entry(in.getInt(), in.getLong()));
        return new Posts(group, ranks.stream().collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    private static List<Member> members(ByteBuffer in) {
        return Packer.list(in, () -> new Member(in.getInt(), in.getInt()));
    }

    private static List<Integer> numbers(ByteBuffer in) {
        return Packer.list(in, in::getInt);
    }
}
