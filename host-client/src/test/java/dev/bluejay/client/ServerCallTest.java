package dev.bluejay.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage.Welcome;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the client tells a server of its calls, and which it keeps from an older one. */
@Timeout(60)
class ServerCallTest {
    private static final long GROUP = 7;
    private static final HostBuffer EMPTY = new HostBuffer(0, 0, Keys.NONE, Datatype.BYTE, new Blocks.Single(0));

    @Test
    void describesAPersistentCallOnceAndThenRepeatsIt() throws Exception {
        converse(
                true,
                session -> {
                    ServerCall call = new ServerCall(session, 0, ServerCallTest::keptBroadcast);
                    for (int start = 0; start < 3; start++) {
                        call.post(_ -> {});
                    }
                },
                server -> {
                    assertThat(server.receive(Request.class)).isEqualTo(keptBroadcast(1));
                    assertThat(server.receive(Repeat.class)).isEqualTo(new Repeat(2, GROUP));
                    assertThat(server.receive(Repeat.class)).isEqualTo(new Repeat(3, GROUP));
                });
    }

    @Test
    void asksAnOlderServerForPlainAlltoallsAlone() throws Exception {
        converse(
                false,
                session -> {
                    Backend backend =
                            new ServerBackend(session, Settings.Route.AUTO, GROUP, List.of(new Member(0, 0)), 0);

                    assertThat(backend.findLack(Operation.ALLTOALL, false)).isNull();
                    assertThat(backend.findLack(Operation.ALLTOALL, true)).isEqualTo(tooOld("a persistent request"));
                    assertThat(backend.findLack(Operation.ALLGATHER, false)).isEqualTo(tooOld("an allgather"));
                    assertThat(backend.findLack(Operation.broadcast(0), false))
                            .isEqualTo(tooOld("a broadcast with root 0"));
                },
                _ -> {});
    }

    private static Request keptBroadcast(int cookie) {
        return new Request(cookie, GROUP, EMPTY, EMPTY, RouteChoice.STAGED, false, Operation.broadcast(0), true);
    }

    private static Fault tooOld(String call) {
        return Fault.badRequest(
                "the servers are too old for " + call + ": use the same release of Bluejay on hosts and servers");
    }

    private static void converse(boolean hasCollectives, Consumer<Session> rank, Consumer<ScriptedServer> script)
            throws Exception {
        try (ScriptedServer server = new ScriptedServer()) {
            Settings settings =
                    new Settings(Map.of("BLUEJAY_SERVERS", server.address().toString(), "BLUEJAY_SECRET", "sesame"));
            FutureTask<Boolean> client = new FutureTask<>(() -> {
                Session session = Session.open(settings, 0, 1);
                try {
                    rank.accept(session);
                } finally {
                    session.leave();
                }
                return true;
            });
            Thread.ofPlatform().daemon().start(client);
            server.receive(Hello.class);
            server.send(0, new Welcome(Limits.VERSION, 0, List.of(), true, true, hasCollectives));
            script.accept(server);
            server.receive(Goodbye.class);
            server.hangUp();
            client.get();
        }
    }
}
