package dev.bluejay.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GoldenBytesTest {
    private static final long BALLOT = Long.MIN_VALUE + 2;

    static Stream<Arguments> hostMessages() {
        long group = (1L << 32) + 2;
        Blocks large = new Blocks.Even(1L << 32);
        Blocks sent = new Blocks.Uneven(new long[] {0, 300, 5}, new long[] {0, 700, 0});
        Blocks received = new Blocks.Uneven(new long[] {4, 4, 4}, new long[] {8, 4, 0});
        HostBuffer small = new HostBuffer(1, 2, 3, Datatype.BYTE, new Blocks.Even(1));
        HostBuffer one = new HostBuffer(1, 2, 3, Datatype.BYTE, new Blocks.Single(1));
        return Stream.of(
                arguments("hello", new HostMessage.Hello(1, "sesame", 3, 8)),
                arguments(
                        "open-group",
                        new HostMessage.OpenGroup(
                                group, List.of(new Member(3, 1), new Member(0, 0), new Member(200, 7)))),
                arguments(
                        "request",
                        new Request(
                                0x12345678,
                                group,
                                new HostBuffer(0x7f0000001000L, 3L << 32, 0x1234, Datatype.BYTE, large),
                                new HostBuffer(0x7f0400001000L, 3L << 32, 0x5678, Datatype.BYTE, large))),
                arguments(
                        "typed-request",
                        new Request(
                                1,
                                0,
                                new HostBuffer(4096, 48, 1, Datatype.FLOAT64, new Blocks.Even(2)),
                                new HostBuffer(8192, 48, 2, Datatype.COMPLEX128, new Blocks.Even(1)))),
                arguments(
                        "uneven-request",
                        new Request(
                                2,
                                9,
                                new HostBuffer(4096, 1000, 1, Datatype.BYTE, sent),
                                new HostBuffer(8192, 12, 2, Datatype.BYTE, received))),
                arguments(
                        "bad-request", new HostMessage.BadRequest(3, 9, new Fault(Fault.Kind.NO_MEMORY, "cannot pin"))),
                arguments("join", new HostMessage.Join("sesame", 3, 1)),
                arguments(
                        "pieced-request",
                        new Request(
                                1,
                                0,
                                new HostBuffer(
                                        8191,
                                        2,
                                        new Keys(List.of(1L, 2L, 3L, 4L), 4096),
                                        Datatype.BYTE,
                                        new Blocks.Even(1)),
                                new HostBuffer(
                                        16384, 2, new Keys(List.of(5L, 6L), 0), Datatype.BYTE, new Blocks.Even(1)))),
                arguments("find-server", new HostMessage.FindServer(7)),
                arguments("open-data-lane", new HostMessage.OpenDataLane("sesame", 3, 1, 7)),
                arguments("direct-request", new Request(1, 0, small, small, RouteChoice.DIRECT)),
                arguments("obstructed-request", new Request(1, 0, small, small, RouteChoice.stagedFor("far"))),
                arguments("recoverable-request", new Request(1, 0, small, small, RouteChoice.STAGED, true)),
                arguments(
                        "broadcast-request",
                        new Request(1, 0, one, one, RouteChoice.STAGED, false, Operation.broadcast(2), false)),
                arguments(
                        "allgather-request",
                        new Request(1, 0, one, small, RouteChoice.STAGED, false, Operation.ALLGATHER, false)),
                arguments(
                        "kept-request",
                        new Request(1, 0, small, small, RouteChoice.STAGED, false, Operation.ALLTOALL, true)),
                arguments("repeat", new HostMessage.Repeat(0x12345678, group)),
                arguments("vote", new HostMessage.Vote(BALLOT, 3, List.of(1L, -1L))),
                arguments("close-ballot", new HostMessage.CloseBallot(BALLOT)),
                arguments("close-group", new HostMessage.CloseGroup(9)),
                arguments("goodbye", new HostMessage.Goodbye()));
    }

    static Stream<Arguments> serverMessages() {
        return Stream.of(
                arguments("welcome", new ServerMessage.Welcome(1, 2, List.of(), false)),
                arguments("welcome-with-lanes", new ServerMessage.Welcome(1, 2, List.of("a:1", "b:2"), false)),
                arguments("welcome-with-direct-route", new ServerMessage.Welcome(1, 2, List.of(), true)),
                arguments("welcome-with-ballots", new ServerMessage.Welcome(1, 2, List.of(), true, true)),
                arguments("welcome-with-collectives", new ServerMessage.Welcome(1, 2, List.of(), true, true, true)),
                arguments("complete-ballot", new ServerMessage.BallotResult(BALLOT, true, List.of(1L, -1L))),
                arguments("incomplete-ballot", ServerMessage.BallotResult.incomplete(BALLOT)),
                arguments("server-address", new ServerMessage.ServerAddress("a:1")),
                arguments("rerouted", new ServerMessage.Rerouted(3, "far")),
                arguments("failure", new ServerMessage.Failure(3, new Fault(Fault.Kind.PEER_LOST, "rank 1 was lost"))),
                arguments("refusal", new ServerMessage.Refusal("wrong secret")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("hostMessages")
    void pinsWhatHostsSay(String name, HostMessage message) throws Exception {
        assertThat(HostEncoder.encode(message)).containsExactly(golden(name));
        assertThat(new HostDecoder().decode(golden(name))).isEqualTo(message);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("serverMessages")
    void pinsWhatServersSay(String name, ServerMessage message) throws Exception {
        assertThat(message.encode()).isEqualTo(golden(name));
        assertThat(ServerMessage.decode(golden(name))).isEqualTo(message);
    }

    @Test
    void carriesNothingOverFromOneMessageToTheNext() throws Exception {
        HostDecoder decoder = new HostDecoder();
        for (Arguments first : hostMessages().toList()) {
            for (Arguments second : hostMessages().toList()) {
                decoder.decode(golden((String) first.get()[0]));

                assertThat(decoder.decode(golden((String) second.get()[0]))).isEqualTo(second.get()[1]);
            }
        }
    }

    private static byte[] golden(String name) throws IOException {
        String line = Files.readAllLines(Path.of("golden/version-1.txt")).stream()
                .filter(candidate -> candidate.startsWith(name + " "))
                .findFirst()
                .orElseThrow();
        return HexFormat.of().parseHex(line.substring(name.length() + 1));
    }
}
