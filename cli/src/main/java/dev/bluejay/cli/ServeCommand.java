package dev.bluejay.cli;

import dev.bluejay.cli.devices.Chooser;
import dev.bluejay.cli.devices.Libfabric;
import dev.bluejay.cli.devices.ListenAddress;
import dev.bluejay.cli.devices.ListenChoice;
import dev.bluejay.cli.devices.Machine;
import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Servers;
import dev.bluejay.cli.run.TransportSetup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.status.StatusRelay;
import dev.bluejay.cli.status.StatusSocket;
import dev.bluejay.cli.status.TelemetryOptions;
import dev.bluejay.server.Server;
import dev.bluejay.server.Telemetry;
import dev.bluejay.server.event.ServerEvent;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = {
            "Runs one server rank. This is what mpirun or srun starts on the DPUs; bluejay run does so for you.",
            "It prints its address, serves the hosts that know BLUEJAY_SECRET, and exits when all ranks have finished."
        },
        footer = "  mpirun -x BLUEJAY_SECRET --host dpu1,dpu2 bluejay serve --port 7471")
final class ServeCommand implements Runnable {
    private static final int CLASSIC_PORT = 9999;

    @Mixin
    private ServerOptions options = new ServerOptions();

    @Option(
            names = "--address",
            paramLabel = "IP",
            split = ",",
            description = "Where to listen; lanes take turns at several. Default: as bluejay devices shows.")
    private List<String> addresses = List.of();

    @Option(
            names = "--port",
            paramLabel = "PORT",
            converter = Converters.Port.class,
            description = "The port of a machine's first server; further ones count up. Default: any free port.")
    private int port;

    @Option(
            names = "--classic",
            description = "Serve the client of the prototype dpu_mpi instead: on rdmacm, at port 9999, with no secret.")
    private boolean classic;

    @Option(names = Servers.LIFELINE_OPTION, hidden = true)
    private boolean lifeline;

    @Option(names = Servers.EVENTS_OPTION, hidden = true)
    private boolean events;

    private final ServerPlace place = ServerPlace.find();

    @Override
    public void run() {
        ServerPlace.checkLauncher();
        TransportOptions transportOptions = options.transportOptions(addresses);
        ListenChoice choice = choose(transportOptions);
        ServerSetup setup = options.setUp(new TransportSetup(choice.transport(), transportOptions));
        Server.Hosts hosts = classic
                ? Server.Hosts.classic()
                : Server.Hosts.knowing(secret(), setup.transport().lanes());
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", setup.verbose() ? "debug" : "warn");
        LoggerFactory.getLogger(ServeCommand.class).info("{}", choice.describe());
        Server.Settings settings = new Server.Settings(
                setup.transport().provider(),
                hostNames(choice, transportOptions).map(this::endpoint).toList(),
                setup.stagingBytes(),
                setup.peerTimeout(),
                hosts);
        try (Telemetry telemetry = setup.telemetry().open(place.number(), place.count(), place.local(), this::report)) {
            Server server = new Server(settings, telemetry);
            if (lifeline) {
                serveLauncher(server, telemetry);
            } else {
                serveAlone(server, telemetry, setup.telemetry());
            }
        }
    }

    private void serveLauncher(Server server, Telemetry telemetry) {
        Thread.ofPlatform().daemon().name("lifeline").start(() -> stopAtEndOfInput(server, telemetry));
        server.run();
        telemetry.trace().forEach(timeline -> report(StatusRelay.toEvent(timeline)));
    }

    /** Any server can ask all, so a machine needs only one socket. */
    private void serveAlone(Server server, Telemetry telemetry, TelemetryOptions wanted) {
        if (place.number() == 0) {
            wanted.checkTrace();
        }
        if (place.local() == 0) {
            StatusSocket.openUntilExit(telemetry::status);
        }
        server.run();
        if (place.number() == 0) {
            wanted.writeTrace(telemetry.trace());
        }
    }

    /** A launcher reads every event. A person needs only those that are not in the log already. */
    private void report(ServerEvent event) {
        if (events) {
            System.out.println(event.toLine());
        } else if (event.kind() == ServerEvent.Kind.LISTENING) {
            System.out.println("server " + event.subject() + " listens at " + event.detail());
        } else if (event.kind() == ServerEvent.Kind.SPANS_LOST) {
            Servers.warnOfLostSpans(event);
        }
    }

    private ListenChoice choose(TransportOptions transportOptions) {
        if (classic && transportOptions.lanes() != null) {
            throw new LaunchException("a classic client has one queue pair; leave out --lanes");
        }
        Chooser chooser = new Chooser(Machine.read(), transportOptions);
        // With no device, it is better to say so than to listen where no classic client can connect.
        TransportChoice transport = classic
                ? transportOptions.transportOr(() -> TransportChoice.overRdma("for classic clients"))
                : chooser.transport(port != 0 || place.localCount() < place.count());
        Libfabric.check(transport);
        return chooser.addresses(transport);
    }

    /** On {@code local} an address is any name, and the transport makes one up for an empty one. */
    private static Stream<String> hostNames(ListenChoice choice, TransportOptions transportOptions) {
        if (!choice.listeners().isEmpty()) {
            return choice.listeners().stream().map(ListenAddress::host);
        }
        return transportOptions.addresses().isEmpty()
                ? Stream.of("")
                : transportOptions.addresses().stream().limit(transportOptions.laneCount());
    }

    private String endpoint(String address) {
        String host = address.contains(":") && !address.startsWith("[") ? "[" + address + "]" : address;
        int firstPort = port == 0 && classic ? CLASSIC_PORT : port;
        return firstPort == 0 ? host : host + ":" + (firstPort + place.local());
    }

    private static String secret() {
        String secret = System.getenv().getOrDefault("BLUEJAY_SECRET", "");
        if (secret.isBlank()) {
            throw new LaunchException(
                    "BLUEJAY_SECRET is not set; give the servers and the program the same random text");
        }
        return secret;
    }

    /**
     * mpirun gives its standard input to server 0, the one that can stop the run. It ends however the launcher does.
     */
    private void stopAtEndOfInput(Server server, Telemetry telemetry) {
        try {
            StatusRelay.answer(System.in, telemetry::status, this::report);
        } catch (IOException | NumberFormatException e) {
            LoggerFactory.getLogger(ServeCommand.class).warn("lost the launcher: {}", e.getMessage());
        }
        server.requestStop();
    }
}
