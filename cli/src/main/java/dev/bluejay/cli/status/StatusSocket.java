package dev.bluejay.cli.status;

import dev.bluejay.server.observe.proto.RunStatus;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * Where {@code bluejay status} reaches a run: a Unix socket in a folder that only the user can enter. A caller sends a
 * byte, and gets the status. A run that cannot have a socket says so, and goes on.
 */
public final class StatusSocket {
    private StatusSocket() {}

    /** The folder's owner removes the socket with it. */
    public static AutoCloseable openIn(Path folder, Supplier<RunStatus> statuses) {
        try {
            return listen(RunDirectory.socketIn(folder), statuses);
        } catch (IOException e) {
            warn(e);
            return () -> {};
        }
    }

    /** Makes a folder for the socket, and removes both when the JVM exits. */
    public static void openUntilExit(Supplier<RunStatus> statuses) {
        try {
            Path folder = Files.createTempDirectory(RunDirectory.path(), RunDirectory.PREFIX);
            Path socket = RunDirectory.socketIn(folder);
            folder.toFile().deleteOnExit();
            socket.toFile().deleteOnExit();
            listen(socket, statuses);
        } catch (IOException e) {
            warn(e);
        }
    }

    private static ServerSocketChannel listen(Path socket, Supplier<RunStatus> statuses) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            listener.bind(UnixDomainSocketAddress.of(socket));
        } catch (IOException e) {
            listener.close();
            throw e;
        }
        Thread.ofPlatform().daemon().name("status").start(() -> accept(listener, statuses));
        return listener;
    }

    private static void accept(ServerSocketChannel listener, Supplier<RunStatus> statuses) {
        try {
            while (true) {
                SocketChannel caller = listener.accept();
                Thread.ofPlatform().daemon().name("status-caller").start(() -> answer(caller, statuses));
            }
        } catch (IOException e) {
            if (listener.isOpen()) {
                warn(e);
            }
        }
    }

    private static void answer(SocketChannel caller, Supplier<RunStatus> statuses) {
        try (caller) {
            if (caller.read(ByteBuffer.allocate(1)) > 0) {
                byte[] status = statuses.get().toByteArray();
                caller.write(ByteBuffer.allocate(Integer.BYTES + status.length)
                        .putInt(status.length)
                        .put(status)
                        .flip());
            }
        } catch (IOException _) {
            // The caller has given up.
        }
    }

    private static void warn(IOException cause) {
        System.err.println("bluejay: status will not see this run: cannot listen in " + RunDirectory.path() + " ("
                + cause + "); set BLUEJAY_RUN_DIR to a short path that you can write to");
    }
}
