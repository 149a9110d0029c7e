package dev.bluejay.cli.status;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.bluejay.server.observe.TelemetryException;
import dev.bluejay.server.observe.proto.RunStatus;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A launcher, or a server that was started by hand, as {@code status} sees it. */
public record LiveRun(long pid, Path socket) {
    /** Longer than a launcher waits for its servers. */
    private static final Duration TIMEOUT = Duration.ofSeconds(6);

    /** One that has been killed stays listed until somebody reaps it, but has no command any more. */
    public boolean hasProcess() {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().command())
                .isPresent();
    }

    /** What the user typed. */
    public String command() {
        List<String> words = ProcessHandle.of(pid)
                .flatMap(process -> process.info().arguments())
                .map(List::of)
                .orElse(List.of());
        int main = words.indexOf("dev.bluejay.cli.Main");
        return "bluejay " + String.join(" ", words.subList(main + 1, words.size()));
    }

    /** Returns whether anyone listens, and otherwise removes what a killed process has left. */
    public boolean confirm() {
        try (SocketChannel _ = connect()) {
            return true;
        } catch (ClosedChannelException _) {
            return true;
        } catch (IOException _) {
            tidy();
            return false;
        }
    }

    /** Returns none if the run has ended. */
    public Optional<RunStatus> status() {
        try (SocketChannel channel = connect()) {
            channel.write(ByteBuffer.allocate(1));
            DataInputStream in = new DataInputStream(Channels.newInputStream(channel));
            byte[] status = new byte[in.readInt()];
            in.readFully(status);
            return Optional.of(RunStatus.parseFrom(status));
        } catch (InvalidProtocolBufferException _) {
            throw new TelemetryException("that run is of another version of Bluejay; use that version's status");
        } catch (ClosedChannelException _) {
            return Optional.of(StatusRelay.SILENCE);
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** The channel closes itself at the time-out, since Unix sockets have no time-outs in Java. */
    private SocketChannel connect() throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        CompletableFuture.delayedExecutor(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> abandon(channel));
        channel.connect(UnixDomainSocketAddress.of(socket));
        return channel;
    }

    private static void abandon(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException _) {
            // Nothing more is wanted of it.
        }
    }

    /** A process that lives may be just about to listen. */
    private void tidy() {
        try {
            if (!hasProcess()) {
                Files.delete(socket);
                Files.delete(socket.resolveSibling(""));
            }
        } catch (IOException _) {
            // Someone else was faster.
        }
    }
}
