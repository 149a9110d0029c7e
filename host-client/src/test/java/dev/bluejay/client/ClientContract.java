package dev.bluejay.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ServerMessage.Failure;
import dev.bluejay.protocol.ServerMessage.Refusal;
import dev.bluejay.protocol.ServerMessage.Welcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the C library and the Java client do alike, to the word. docs/java-api.md lists where they differ. */
@Timeout(60)
abstract class ClientContract {
    private static final Welcome WELCOME = new Welcome(Limits.VERSION, 2, List.of(), false);

    enum Task {
        /** Says which server the rank is dealt to, and its two timeouts in seconds. */
        SETTINGS,
        /** Connects, posts one request, waits for it, and leaves. */
        SESSION
    }

    /** Runs one rank with just these variables. Returns its warnings, and then a line for each thing that happened. */
    abstract List<String> run(Task task, Map<String, String> variables, int rank, int ranks) throws Exception;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BLUEJAY_MODE            | ''            | local://a, timeouts 30 and 30
            BLUEJAY_MODE            | Always        | local://a, timeouts 30 and 30
            BLUEJAY_ROUTE           | Direct        | local://a, timeouts 30 and 30
            BLUEJAY_MODE            | OFF           | off
            BLUEJAY_CONNECT_TIMEOUT | ''            | local://a, timeouts 30 and 30
            BLUEJAY_CONNECT_TIMEOUT | 86400         | local://a, timeouts 86400 and 30
            BLUEJAY_CONNECT_TIMEOUT | 007           | local://a, timeouts 7 and 30
            BLUEJAY_PEER_TIMEOUT    | ' +5'         | local://a, timeouts 30 and 5
            BLUEJAY_SERVERS         | ' local://b ' | local://b, timeouts 30 and 30
            BLUEJAY_RUN_DIR         | /run          | local://a, timeouts 30 and 30
            BLUEJAYS                | 2             | local://a, timeouts 30 and 30
            """)
    void takesAGoodValue(String name, String value, String expected) throws Exception {
        assertThat(settingsWith(Map.of(name, value))).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BLUEJAY_ROUTE           | shortest | auto, staged or direct
            BLUEJAY_MODE            | on       | auto, always or off
            BLUEJAY_CONNECT_TIMEOUT | soon     | a whole number of seconds from 1 to 86400
            BLUEJAY_CONNECT_TIMEOUT | 0        | a whole number of seconds from 1 to 86400
            BLUEJAY_CONNECT_TIMEOUT | 5s       | a whole number of seconds from 1 to 86400
            BLUEJAY_PEER_TIMEOUT    | -1       | a whole number of seconds from 1 to 86400
            BLUEJAY_PEER_TIMEOUT    | 86401    | a whole number of seconds from 1 to 86400
            BLUEJAY_SERVERS         | dpu:7471 | addresses such as rdmacm://10.0.0.1:7471 or local://NAME, with commas between
            BLUEJAY_SERVERS         | local:// | addresses such as rdmacm://10.0.0.1:7471 or local://NAME, with commas between
            """)
    void namesABadValueWithTheValidOnes(String name, String value, String valid) throws Exception {
        assertThat(settingsWith(Map.of(name, value)))
                .containsExactly("error: " + name + " is '" + value + "', but must be " + valid);
    }

    @Test
    void namesTheNearestToEachUnknownVariable() throws Exception {
        assertThat(settingsWith(Map.of("BLUEJAY_mod", "off", "BLUEJAY_TRESHOLD", "1M", "BLUEJAY_CACHE", "0")))
                .containsExactlyInAnyOrder(
                        "ignoring the unknown variable BLUEJAY_mod; did you mean BLUEJAY_MODE?",
                        "ignoring the unknown variable BLUEJAY_TRESHOLD; did you mean BLUEJAY_THRESHOLD?",
                        "local://a, timeouts 30 and 30");
    }

    @ParameterizedTest
    @CsvSource({"a", "ab", "abc", "aabbc", "aaabbcc"})
    void dealsRanksOutInRuns(String servers) throws Exception {
        Map<String, String> variables = Map.of("BLUEJAY_SERVERS", "local://a,local://b, local://c");
        for (int rank = 0; rank < servers.length(); rank++) {
            assertThat(run(Task.SETTINGS, variables, rank, servers.length()))
                    .containsExactly("local://" + servers.charAt(rank) + ", timeouts 30 and 30");
        }
    }

    @Test
    void namesAMissingVariable() throws Exception {
        assertThat(run(Task.SESSION, Map.of(), 0, 1))
                .containsExactly("error: BLUEJAY_SERVERS is not set; start the program with bluejay run");
        assertThat(run(Task.SESSION, Map.of("BLUEJAY_SERVERS", "local://a"), 0, 1))
                .containsExactly("error: BLUEJAY_SECRET is not set; start the program with bluejay run");
    }

    @Test
    void greetsPostsAndSaysGoodbye() throws Exception {
        List<String> lines = session(server -> {
            assertThat(server.receive(Hello.class)).isEqualTo(new Hello(Limits.VERSION, "sesame", 3, 8));
            server.send(0, WELCOME);
            server.succeed(0, server.receive(Request.class).cookie());
            server.receive(Goodbye.class);
            server.hangUp();
        });

        assertThat(lines).containsExactly("welcomed by server 2", "request succeeded");
    }

    @Test
    void givesTheCauseOfAFailedRequestOnOneLine() throws Exception {
        List<String> lines = session(server -> {
            server.send(0, new Failure(admit(server), Fault.badRequest("rank 1:\nno")));
            server.receive(Goodbye.class);
            server.hangUp();
        });

        assertThat(lines).endsWith("request failed: rank 1:?no");
    }

    @Test
    void endsARequestOnlyWhenEveryLaneHasBroughtItsOutcome() throws Exception {
        List<String> lines = session(server -> {
            server.receive(Hello.class);
            server.send(
                    0, new Welcome(Limits.VERSION, 2, List.of(server.address().endpoint()), false));
            assertThat(server.receive(Join.class)).isEqualTo(new Join("sesame", 3, 0));
            server.send(1, WELCOME);
            server.succeed(0, server.receive(Request.class).cookie());
            server.send(0, new Refusal("too late"));
        });

        assertThat(lines).endsWith("request failed: the server at ADDRESS refused this rank: too late");
    }

    @Test
    void givesTheCauseOfARefusal() throws Exception {
        assertThat(session(server -> answerHello(server, new Refusal("wrong secret").encode())))
                .containsExactly("error: the server at ADDRESS refused this rank: wrong secret");
    }

    @Test
    void refusesAnotherVersion() throws Exception {
        assertThat(session(server ->
                        answerHello(server, new Welcome(Limits.VERSION + 1, 2, List.of(), false).encode())))
                .containsExactly("error: the server at ADDRESS speaks another version of the protocol:"
                        + " use the same release of Bluejay on hosts and servers");
    }

    @Test
    void refusesAMalformedMessage() throws Exception {
        assertThat(session(server -> answerHello(server, new byte[] {-1})))
                .singleElement()
                .asString()
                .startsWith("error: the server at ADDRESS broke the protocol: ");
    }

    @Test
    void refusesASecondWelcome() throws Exception {
        List<String> lines = session(server -> {
            admit(server);
            server.send(0, WELCOME);
        });

        assertThat(lines)
                .endsWith("request failed: the server at ADDRESS broke the protocol:"
                        + " it sent a message that makes no sense here");
    }

    @Test
    void refusesTheOutcomeOfAnUnknownRequest() throws Exception {
        assertThat(session(server -> server.succeed(0, admit(server) + 1)))
                .endsWith("request failed: the server at ADDRESS broke the protocol:"
                        + " it ended a request that this rank has not posted");
    }

    @Test
    void failsARequestWhenItsServerIsLost() throws Exception {
        List<String> lines = session(server -> {
            admit(server);
            server.hangUp();
        });

        assertThat(lines).last().asString().startsWith("request failed: the server at ADDRESS was lost: ");
    }

    @Test
    void givesUpOnASilentServer() throws Exception {
        assertThat(session("2", server -> server.receive(Hello.class)))
                .containsExactly("error: the server at ADDRESS did not answer in time:"
                        + " see that it is running, or raise BLUEJAY_CONNECT_TIMEOUT");
    }

    private List<String> settingsWith(Map<String, String> given) throws Exception {
        Map<String, String> variables = new HashMap<>(given);
        variables.putIfAbsent("BLUEJAY_SERVERS", "local://a");
        return run(Task.SETTINGS, variables, 0, 1);
    }

    private List<String> session(Consumer<ScriptedServer> script) throws Exception {
        return session("", script);
    }

    private List<String> session(String connectTimeout, Consumer<ScriptedServer> script) throws Exception {
        try (ScriptedServer server = new ScriptedServer()) {
            String address = server.address().toString();
            Map<String, String> variables = Map.of(
                    "BLUEJAY_SERVERS", address, "BLUEJAY_SECRET", "sesame", "BLUEJAY_CONNECT_TIMEOUT", connectTimeout);
            FutureTask<List<String>> client = new FutureTask<>(() -> run(Task.SESSION, variables, 3, 8));
            Thread.ofPlatform().daemon().start(client);
            script.accept(server);
            return client.get().stream()
                    .map(line -> line.replace(address, "ADDRESS"))
                    .toList();
        }
    }

    private static void answerHello(ScriptedServer server, byte[] answer) {
        server.receive(Hello.class);
        server.send(0, answer);
    }

    /** Returns the cookie of the rank's request. */
    private static int admit(ScriptedServer server) {
        answerHello(server, WELCOME.encode());
        return server.receive(Request.class).cookie();
    }
}
