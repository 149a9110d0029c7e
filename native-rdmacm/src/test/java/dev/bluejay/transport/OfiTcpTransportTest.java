package dev.bluejay.transport;

import static dev.bluejay.transport.Access.LOCAL;
import static dev.bluejay.transport.Access.REMOTE_WRITE;
import static dev.bluejay.transport.Direction.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class OfiTcpTransportTest extends TransportContract {
    private static final int GREETING_BYTES = 40;

    @Override
    String provider() {
        return "ofi+tcp";
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "deregistering_is_a_fence",
                "deregistering_is_a_fence_to_a_stalled_write",
                "deregistering_waits_for_no_other_region",
                "closing_is_a_fence",
                "an_immediate_does_not_overtake_a_read",
                "a_stopped_host_with_a_stalled_write_is_not_lost",
                "a_child_that_cleans_up_leaves_the_lane_alone",
                "a_killed_host_is_lost_though_its_child_lives",
                "a_quiet_lane_is_lost_at_both_ends_when_its_link_is_cut"
            })
    void holdsOverTcp(String name) {
        Programs.assertPasses("ofi_processes", provider(), name);
    }

    @ParameterizedTest
    @FieldSource("dev.bluejay.transport.Programs#ADMISSION_CASES")
    void boundsItsPeers(String name) {
        Programs.assertPasses("admission_processes", provider(), name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"loading_changes_no_signal_handler", "the_thread_sleeps_takes_no_signal_and_ends"})
    void leavesTheProgramUndisturbed(String name) {
        Programs.assertPasses("ofi_loading", provider(), name);
    }

    @Test
    void namesThePackageWhenLibfabricIsMissing(@TempDir Path folder) throws IOException {
        Files.createFile(folder.resolve("libfabric.so.1"));
        Programs.run(
                "env",
                "LD_LIBRARY_PATH=" + folder,
                "target/native/tests/ofi_loading",
                provider(),
                "a_missing_library_matters_only_to_ofi");
        assertThat(Programs.run("ldd", "target/native/libbluejay-transport.so"))
                .contains("libc.so")
                .doesNotContain("libfabric");
    }

    @Test
    void listsTheProvidersForAnUnknownOne() {
        List<String> providers = NativeTransport.ofiProviders();
        assertThat(providers).contains("tcp").doesNotHaveDuplicates();
        assertThatThrownBy(() -> NativeTransport.open("ofi+tpc", DEADLINE))
                .isInstanceOf(TransportException.class)
                .hasMessageContainingAll("'tpc'", String.join(", ", providers));
    }

    @Test
    void listensOnLoopbackAloneUnlessToldOtherwise() {
        assertThat(address.endpoint()).startsWith("127.0.0.1:");
        assertThatThrownBy(() ->
                        SocketChannel.open(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.2"), portOf(address))))
                .isInstanceOf(ConnectException.class);
        assertWorks(connect(open(), listen(server, "127.0.0.2:" + portOf(address))));
    }

    @Test
    void servesIpv6BesideIpv4() throws IOException {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) != null, "IPv6 is off here");
        Address second = listen(server, "[::1]");
        assertThat(second.endpoint()).startsWith("[::1]:");
        Transport host = open();
        assertWorks(connect(host, second));
        assertWorks(connect(host, address));
    }

    @Test
    void refusesToListenAtAWildcardOrAnotherMachinesAddress() {
        assertThatThrownBy(() -> listen(server, "0.0.0.0")).hasMessageContaining("wildcard");
        assertThatThrownBy(() -> listen(server, "198.51.100.7"))
                .hasMessageContainingAll("198.51.100.7", "bluejay devices");
        assertWorks(connect());
    }

    @Test
    void tellsAStrangerWhatItSpeaks() throws IOException {
        try (SocketChannel stranger =
                SocketChannel.open(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), portOf(address)))) {
            stranger.write(ByteBuffer.wrap(pattern(1, GREETING_BYTES)));
            CompletableFuture<byte[]> answer = new CompletableFuture<>();
            var _ = background.submit(
                    () -> answer.complete(stranger.socket().getInputStream().readAllBytes()));
            pollUntil(answer::isDone, server);
            assertThat(new String(answer.join(), StandardCharsets.US_ASCII)).contains("Bluejay's ofi transport");
        }
        assertThat(accepted).isEmpty();
        assertWorks(connect());
    }

    @Test
    void refusesMemoryThatIsNotMapped() {
        String[] release = System.getProperty("os.version").split("\\D", -1);
        assumeTrue(Integer.parseInt(release[0]) * 1000 + Integer.parseInt(release[1]) >= 5014, "it needs Linux 5.14");
        MemorySegment nowhere = MemorySegment.ofAddress(4096).reinterpret(4096);
        assertThatThrownBy(() -> connect().host().transport().register(nowhere, REMOTE_WRITE))
                .isInstanceOf(TransportException.class)
                .hasMessageContaining("mapped and writable");
    }

    @Test
    void writesToManyRegionsAtOnceAndLetsThemGo() {
        Link link = connect(open(Duration.ofSeconds(5)), address);
        Buffer staging = buffer(link.server(), LOCAL, pattern(1, 100));
        List<Buffer> targets = IntStream.range(0, 100)
                .mapToObj(_ -> buffer(link.host(), REMOTE_WRITE, new byte[100]))
                .toList();
        for (Buffer target : targets) {
            pollUntil(() -> link.server().lane().post(whole(WRITE, staging, target), 0) == 1, server);
        }
        pollUntil(() -> link.server().events().completions == targets.size(), server);
        // A server releases the keys once its lane has been idle for a moment, and this thread is the server too.
        pollFor(Duration.ofMillis(100), link);
        for (Buffer target : targets) {
            assertThat(target.bytes()).isEqualTo(pattern(1, 100));
            target.region().close();
        }
        assertWorks(link);
    }

    private static int portOf(Address address) {
        return Integer.parseInt(address.endpoint().replaceFirst(".*:", ""));
    }
}
