package dev.bluejay.cluster.ranks;

import com.sun.management.ThreadMXBean;
import dev.bluejay.protocol.Limits;
import dev.bluejay.server.cluster.ExchangeException;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.mpi.Binding;
import dev.bluejay.server.mpi.MpiExchange;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/** What every exchange must do, on three servers. The arguments are a binding, libmpi's folder, and names of cases. */
public final class ExchangeContract {
    private static final List<Integer> ALL = List.of(0, 1, 2);
    private static final byte UNTOUCHED = -1;

    private final MpiExchange exchange;
    private final int server;

    private ExchangeContract(MpiExchange exchange) {
        this.exchange = exchange;
        server = exchange.server();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        MpiExchange exchange = MpiExchange.start(Binding.parse(args[0]), Path.of(args[1]), System::nanoTime);
        ExchangeContract contract = new ExchangeContract(exchange);
        contract.say(exchange.describe());
        for (String name : List.of(args).subList(2, args.length)) {
            ExchangeContract.class.getDeclaredMethod(name).invoke(contract);
            exchange.shareWithAll("");
            contract.say("passed " + name);
        }
        exchange.finish();
    }

    void numbersServersAsMpirunDoes() {
        Check.that(System.getenv("OMPI_COMM_WORLD_RANK").equals("" + server), "the number is the rank");
        Check.that(exchange.servers() == ALL.size(), "there are three servers");
    }

    void deliversMessagesWholeAndInOrder() {
        int each = 50;
        for (int number = 0; number < each; number++) {
            for (int to : ALL) {
                exchange.send(to, message(server, number));
            }
        }
        int[] arrived = new int[ALL.size()];
        for (int left = each * ALL.size(); left > 0; Thread.yield()) {
            left -= exchange.pollMessages(got -> Check.that(
                    Arrays.equals(got, message(got[0], arrived[got[0]]++)), "a message is its sender's next"));
        }
        Check.that(exchange.pollMessages(_ -> {}) == 0, "nothing else arrives");
    }

    /** Server 0 does not poll until server 1 has the urgent message, so most of the others cannot have left. */
    void letsAnUrgentMessageOvertakeAQueue() {
        int queued = 1000;
        int[] arrived = new int[2];
        Consumer<byte[]> count = message -> arrived[message[0]]++;
        if (server == 0) {
            IntStream.range(0, queued).forEach(_ -> exchange.send(1, new byte[] {0}));
            exchange.sendUrgent(1, new byte[] {1});
        }
        while (server == 1 && arrived[1] == 0) {
            exchange.pollMessages(count);
            Thread.yield();
        }
        Check.that(arrived[0] < queued, "the urgent message came before the last of the others");
        exchange.shareWithAll("");
        while (server < 2 && arrived[0] < (server == 1 ? queued : 1)) {
            exchange.pollMessages(count);
            Thread.yield();
        }
        if (server == 1) {
            exchange.send(0, new byte[] {0});
        }
    }

    void exchangesEqualShares() {
        for (int bytes : new int[] {0, 1, 4099, 1 << 20}) {
            new Trial(ALL, 0, (_, _) -> bytes).postEqual().awaitAndCheck();
        }
    }

    void exchangesUnequalSharesAndLeavesTheGapsAlone() {
        new Trial(ALL, 5, (from, to) -> from == to ? 0 : 70_001 * from + to)
                .postUnequal()
                .awaitAndCheck();
    }

    void endsSeveralCollectivesInAnyOrder() {
        List<Trial> posted = new ArrayList<>();
        for (int bytes : new int[] {300_000, 3, 50_000, 0, 900}) {
            posted.add(new Trial(ALL, 1, (from, to) -> bytes + from * to).postUnequal());
        }
        (server == 1 ? posted.reversed() : posted).forEach(Trial::awaitAndCheck);
    }

    void exchangesAmongSomeServersWithoutTheOthers() {
        new Trial(List.of(server), 0, (_, _) -> 9).postEqual().awaitAndCheck();
        List<Integer> pair = List.of(0, 2);
        if (pair.contains(server)) {
            Trial first = new Trial(pair, 2, (from, to) -> 100_000 * from + 3 * to).postUnequal();
            new Trial(pair, 0, (_, _) -> 70).postEqual().awaitAndCheck();
            first.awaitAndCheck();
        }
    }

    void keepsAnOrderForEachSizeClass() {
        for (List<Integer> members : List.of(ALL, List.of(0, 1))) {
            if (members.contains(server)) {
                List<Trial> trials = List.of(
                        new Trial(members, SizeClass.SMALL, 0, (_, _) -> 5),
                        new Trial(members, SizeClass.LARGE, 0, (_, _) -> 900));
                (server == 1 ? trials.reversed() : trials).forEach(Trial::postEqual);
                trials.forEach(Trial::awaitAndCheck);
            }
        }
    }

    void sharesEachServersText() {
        Check.that(exchange.shareWithAll("é".repeat(server)).equals(List.of("", "é", "éé")), "all get every text");
    }

    void throwsMpisErrorsAndDoesNotAbort() {
        Check.fails(ExchangeException.class, "MPI_ERR_RANK", () -> exchange.send(ALL.size(), new byte[1]));
        ByteBuffer buffer = ByteBuffer.allocateDirect(1);
        Team team = exchange.team(ALL, SizeClass.LARGE);
        Check.fails(ExchangeException.class, "MPI_ERR_COUNT", () -> team.postEqual(buffer, buffer.slice(), -1));
    }

    /** Only of the Foreign Function API: mpi.jar makes an object for each request. */
    void allocatesNothingForAChunk() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Trial trial = new Trial(ALL, 0, (_, _) -> 64);
        int chunks = 500;
        long least = Long.MAX_VALUE;
        // The JVM itself allocates while it links and specializes a call.
        for (int round = 0; round < 10; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int chunk = 0; chunk < chunks; chunk++) {
                trial.postEqual().await();
                trial.postUnequal().await();
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        Check.that(least == 0, chunks + " chunks allocate nothing, not " + least + " bytes");
    }

    private void say(String line) {
        if (server == 0) {
            System.out.println(line);
        }
    }

    private static byte[] message(int from, int number) {
        byte[] message = new byte[number % 2 == 0 ? 1 + number : Limits.MESSAGE_BYTES + 1 - number];
        Arrays.fill(message, (byte) number);
        message[0] = (byte) from;
        return message;
    }

    /** One collective, with a gap before each share, and what its receive buffer must hold afterwards. */
    private final class Trial {
        private final Team team;
        private final Shares sent = new Shares(ALL.size());
        private final Shares received = new Shares(ALL.size());
        private final ByteBuffer send;
        private final ByteBuffer receive;
        private final ByteBuffer expected;
        private Team.Collective collective;

        Trial(List<Integer> members, int gapBytes, IntBinaryOperator bytesFromTo) {
            this(members, SizeClass.LARGE, gapBytes, bytesFromTo);
        }

        Trial(List<Integer> members, SizeClass sizeClass, int gapBytes, IntBinaryOperator bytesFromTo) {
            team = exchange.team(members, sizeClass);
            int sendEnd = 0;
            int receiveEnd = 0;
            for (int peer = 0; peer < members.size(); peer++) {
                sent.set(peer, sendEnd + gapBytes, bytesFromTo.applyAsInt(server, members.get(peer)));
                received.set(peer, receiveEnd + gapBytes, bytesFromTo.applyAsInt(members.get(peer), server));
                sendEnd = sent.offset(peer) + sent.bytes(peer);
                receiveEnd = received.offset(peer) + received.bytes(peer);
            }
            send = untouched(sendEnd + 1);
            receive = untouched(receiveEnd + 1);
            expected = untouched(receiveEnd + 1);
            for (int peer = 0; peer < members.size(); peer++) {
                fill(send, sent, peer, server * ALL.size() + members.get(peer));
                fill(expected, received, peer, members.get(peer) * ALL.size() + server);
            }
        }

        Trial postEqual() {
            collective = team.postEqual(send, receive, sent.bytes(0));
            return this;
        }

        Trial postUnequal() {
            collective = team.postUnequal(send, sent, receive, received);
            return this;
        }

        void await() {
            while (!collective.test()) {
                Thread.yield();
            }
        }

        void awaitAndCheck() {
            await();
            Check.that(receive.equals(expected), "all is right, not byte " + receive.mismatch(expected));
        }

        private static ByteBuffer untouched(int bytes) {
            byte[] filling = new byte[bytes];
            Arrays.fill(filling, UNTOUCHED);
            return ByteBuffer.allocateDirect(bytes).put(0, filling);
        }

        private static void fill(ByteBuffer buffer, Shares shares, int peer, int seed) {
            IntStream.range(0, shares.bytes(peer))
                    .forEach(at -> buffer.put(shares.offset(peer) + at, (byte) ((at + 23 * seed) % 251)));
        }
    }
}
