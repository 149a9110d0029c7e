package dev.bluejay.server.observe;

import dev.bluejay.server.observe.status.Snapshot;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Lets other threads ask servers for their state. The engine's thread only passes questions on, and answers them. */
final class Surveyor {
    /** A question and its answer may each wait out a few naps. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private record Question(long number, int firstServer, int servers, Queue<ByteBuffer> answers, CountDownLatch open) {
        Question(long number, int firstServer, int servers) {
            this(number, firstServer, servers, new ConcurrentLinkedQueue<>(), new CountDownLatch(servers));
        }
    }

    private final Identity self;
    private volatile Question latest = new Question(0, 0, 0);
    private Question sent = latest;

    Surveyor(Identity self) {
        this.self = self;
    }

    Survey askAll() {
        return new Survey(self.servers(), ask(0, self.servers()));
    }

    Optional<Snapshot> askThisServer() {
        return ask(self.server(), 1).stream().map(Survey.Answer::snapshot).findFirst();
    }

    /** For the engine's thread alone. */
    void poll(Courier courier, Supplier<Snapshot> snapshots) {
        Question question = latest;
        if (question.number() != sent.number()) {
            sent = question;
            byte[] letter = new Packer().putLong(question.number()).toBytes();
            for (int i = 0; i < question.servers(); i++) {
                courier.send(question.firstServer() + i, Courier.QUESTION, letter);
            }
        }
        Courier.Letter letter;
        while ((letter = courier.tryReceive(Courier.QUESTION)) != null) {
            Packer answer = new Packer().putLong(letter.bytes().getLong());
            Survey.put(answer, new Survey.Answer(self.machine(), snapshots.get()));
            courier.send(letter.server(), Courier.ANSWER, answer.toBytes());
        }
        while ((letter = courier.tryReceive(Courier.ANSWER)) != null) {
            if (letter.bytes().getLong() == question.number()) {
                question.answers().add(letter.bytes());
                question.open().countDown();
            }
        }
    }

    private synchronized List<Survey.Answer> ask(int firstServer, int servers) {
        Question question = new Question(latest.number() + 1, firstServer, servers);
        latest = question;
        try {
            boolean _ = question.open().await(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return question.answers().stream().map(Survey::answer).toList();
    }
}
