package dev.bluejay.cluster.observe;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The ways in which a user looks at a run. */
final class Probes {
    static final Duration DEADLINE = Duration.ofMinutes(2);

    /** Tests run at once, and a port stays free until its server has started, so none is handed out twice. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(20_000 + (int) (ProcessHandle.current().pid() % 10_000));

    private Probes() {}

    /** It sees only the runs that were given this folder. */
    static ProcessBuilder status(Path runs, String... arguments) {
        ProcessBuilder status = new ProcessBuilder(Checkout.script("bluejay"), "status");
        status.command().addAll(List.of(arguments));
        status.environment().put("BLUEJAY_RUN_DIR", runs.toString());
        return status;
    }

    static Result run(ProcessBuilder command) {
        return Running.run(command, DEADLINE);
    }

    static String scrape(int port) throws IOException {
        var connection =
                URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openConnection();
        connection.setReadTimeout((int) DEADLINE.toMillis());
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    static Result promtool(String metrics) {
        Path unpacked = Checkout.ROOT.resolve(".cache/promtool/usr/bin/promtool");
        String promtool = Files.exists(unpacked) ? unpacked.toString() : "promtool";
        try (Running check = new Running(new ProcessBuilder(promtool, "check", "metrics"), DEADLINE)) {
            return check.finish(metrics);
        }
    }

    static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    }

    /** The first of two free ports in a row, below those that the kernel hands out to connections. */
    static int freePorts() {
        while (true) {
            int port = NEXT_PORT.getAndAdd(2);
            try (ServerSocket _ = listen(port);
                    ServerSocket _ = listen(port + 1)) {
                return port;
            } catch (IOException _) {
                // Someone has one of them.
            }
        }
    }
}
