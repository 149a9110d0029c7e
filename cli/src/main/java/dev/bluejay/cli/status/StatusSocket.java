package dev.bluejay.cli.status;

import dev.bluejay.server.observe.Survey;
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
 * byte, and gets a survey. A run that cannot have a socket says so, and goes on.
 */
public final class StatusSocket {
    private StatusSocket() {}

    /** The folder's owner removes the socket with it. */
    public static AutoCloseable openIn(Path folder, Supplier<Survey> surveys) {
        try {
            return listen(RunDirectory.socketIn(folder), surveys);
        } catch (IOException e) {
            warn(e);
            return () -> {};
        }
    }

    /** Makes a folder for the socket, and removes both when the JVM exits. */
    public static void openUntilExit(Supplier<Survey> surveys) {
        try {
            Path folder = Files.createTempDirectory(RunDirectory.path(), RunDirectory.PREFIX);
            Path socket = RunDirectory.socketIn(folder);
            folder.toFile().deleteOnExit();
            socket.toFile().deleteOnExit();
            listen(socket, surveys);
        } catch (IOException e) {
            warn(e);
        }
    }

    private static ServerSocketChannel listen(Path socket, Supplier<Survey> surveys) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            listener.bind(UnixDomainSocketAddress.of(socket));
        } catch (IOException e) {
            listener.close();
            throw e;
        }
        Thread.ofPlatform().daemon().name("status").start(() -> accept(listener, surveys));
        return listener;
    }

    private static void accept(ServerSocketChannel listener, Supplier<Survey> surveys) {
        try {
            while (true) {
                SocketChannel caller = listener.accept();
                Thread.ofPlatform().daemon().name("status-caller").start(() -> answer(caller, surveys));
            }
        } catch (IOException e) {
            if (listener.isOpen()) {
                warn(e);
            }
        }
    }

    private static void answer(SocketChannel caller, Supplier<Survey> surveys) {
        try (caller) {
            if (caller.read(ByteBuffer.allocate(1)) > 0) {
                byte[] survey = surveys.get().encode();
                caller.write(ByteBuffer.allocate(Integer.BYTES + survey.length)
                        .putInt(survey.length)
                        .put(survey)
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
