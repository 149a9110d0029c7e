package dev.bluejay.cluster.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds a {@code bluejay run}, here on {@code local} or in the Soft-RoCE guest on whatever it finds. */
public final class Launch {
    private final List<String> wrapper = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private final List<String> program = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private Path folder = Checkout.ROOT;
    private Duration deadline = Duration.ofMinutes(3);
    private boolean inGuest;

    private Launch() {}

    public static Launch of(int ranks, int nodes) {
        return new Launch().options("-n", "" + ranks, "--nodes", "" + nodes);
    }

    /** A run whose options will name hosts and DPUs. It chooses its own transport. */
    public static Launch onMachines(int ranks) {
        return new Launch().options("-n", "" + ranks);
    }

    /** Runs {@code bluejay} with these arguments. */
    public static Result command(String... arguments) {
        ProcessBuilder command = new ProcessBuilder(arguments);
        command.command().addFirst(Checkout.script("bluejay"));
        return Running.run(command, Duration.ofMinutes(3));
    }

    /** Skips the test where {@code --link} cannot work. */
    public static void assumeUserNamespaces() {
        Result probe =
                Running.run(new ProcessBuilder("unshare", "--map-root-user", "--net", "true"), Duration.ofSeconds(30));
        assumeTrue(probe.status() == 0, "this system forbids user namespaces: " + probe.err());
    }

    public Launch options(String... more) {
        options.addAll(List.of(more));
        return this;
    }

    /** Sets a variable for the launcher, and so for servers and ranks. */
    public Launch env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    public Launch in(Path workingFolder) {
        folder = workingFolder;
        return this;
    }

    public Launch deadline(Duration longest) {
        deadline = longest;
        return this;
    }

    public Launch inGuest() {
        inGuest = true;
        return deadline(Duration.ofMinutes(8));
    }

    /** Starts the launcher through a command that takes it as its last arguments. */
    public Launch through(String... command) {
        wrapper.addAll(List.of(command));
        return this;
    }

    public Launch program(String... command) {
        program.addAll(List.of(command));
        return this;
    }

    /** Runs a class of the tests as the program, with the Java client. */
    public Launch java(Class<?> main, String... arguments) {
        return options("--no-preload")
                .program("java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .program("-cp", Checkout.TEST_CLASSES.toString(), main.getName())
                .program(arguments);
    }

    public Running start() {
        return new Running(build(), deadline);
    }

    public Result run() {
        return Running.run(build(), deadline);
    }

    private ProcessBuilder build() {
        List<String> command = new ArrayList<>(inGuest ? List.of(Checkout.script("soft-roce")) : List.of());
        command.add("env");
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(wrapper);
        command.addAll(List.of(Checkout.script("bluejay"), "run"));
        if (!inGuest
                && options.contains("--nodes")
                && !options.contains("--transport")
                && !options.contains("--host-link")) {
            command.addAll(List.of("--transport", "local"));
        }
        command.addAll(options);
        command.add("--");
        command.addAll(program);
        return new ProcessBuilder(command).directory(folder.toFile());
    }
}
