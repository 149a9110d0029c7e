package dev.bluejay.cli;

import dev.bluejay.cli.launch.LaunchException;
import dev.bluejay.cli.launch.ServerSetup;
import dev.bluejay.cli.launch.Servers;
import dev.bluejay.server.Server;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = {
            "Runs one server rank. This is what mpirun starts on the DPUs; bluejay run does so for you.",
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
            description = "Where to listen; lanes take turns at several. Default: the address of an active RDMA port.")
    private List<String> addresses = List.of("");

    @Option(
            names = "--port",
            paramLabel = "PORT",
            converter = Converters.Positive.class,
            description = "The port of a machine's first server; further ones count up. Default: any free port.")
    private int port;

    @Option(
            names = "--classic",
            description = "Serve the client of the prototype dpu_mpi instead: on rdmacm, at port 9999, with no secret.")
    private boolean classic;

    @Option(names = Servers.LIFELINE_OPTION, hidden = true)
    private boolean lifeline;

    @Override
    public void run() {
        ServerSetup setup = classic ? options.resolveForClassic() : options.resolve();
        Server.Hosts hosts = classic ? Server.Hosts.classic() : Server.Hosts.knowing(secret(), setup.lanes());
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", setup.verbose() ? "debug" : "warn");
        LoggerFactory.getLogger(ServeCommand.class).info("transport {} ({})", setup.provider(), setup.reason());
        Server server = new Server(new Server.Settings(
                setup.provider(),
                addresses.stream().map(this::endpoint).toList(),
                setup.stagingBytes(),
                setup.peerTimeout(),
                hosts));
        if (lifeline) {
            Thread.ofPlatform().daemon().name("lifeline").start(() -> stopAtEndOfInput(server));
        }
        server.run((number, bound) -> System.out.println(Servers.announcement(number, bound)));
    }

    private String endpoint(String address) {
        String host = address.contains(":") && !address.startsWith("[") ? "[" + address + "]" : address;
        int localRank = Integer.parseInt(System.getenv().getOrDefault("OMPI_COMM_WORLD_LOCAL_RANK", "0"));
        int firstPort = port == 0 && classic ? CLASSIC_PORT : port;
        return firstPort == 0 ? host : host + ":" + (firstPort + localRank);
    }

    private static String secret() {
        String secret = System.getenv().getOrDefault("BLUEJAY_SECRET", "");
        if (secret.isBlank()) {
            throw new LaunchException(
                    "BLUEJAY_SECRET is not set; give the servers and the program the same random text");
        }
        return secret;
    }

    /** mpirun gives its standard input to server 0, the one that can stop the run. It ends however the launcher does. */
    private static void stopAtEndOfInput(Server server) {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            LoggerFactory.getLogger(ServeCommand.class).warn("lost the launcher: {}", e.getMessage());
        }
        server.requestStop();
    }
}
