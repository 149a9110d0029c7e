package dev.bluejay.cluster.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.ranks.GoodCalls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds a {@code bluejay run}, here on {@code local} or in the Soft-RoCE guest on whatever it finds. */
public final class Launch {
    /** bin/bluejay looks for this file, and has this class path. */
    private static final ClassArchive CLASSES = new ClassArchive(
            Checkout.INSTALLATION.resolve("lib/classes.jsa"),
            Checkout.INSTALLATION + "/lib/mpi/mpi.jar:" + Checkout.INSTALLATION + "/lib/*");

    static {
        if (!CLASSES.isFresh()) {
            CLASSES.makeFrom(of(2, 2).java(GoodCalls.class, "sizes", "unevenCounts", "subgroups")
                    .build());
        }
    }

    private final List<String> wrapper = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private final List<String> program = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private Path folder = Checkout.ROOT;
    private Duration deadline = Duration.ofMinutes(5);
    private boolean inGuest;

    private Launch() {}

    public static Launch of(int ranks, int nodes) {
        return new Launch().options("-n", "" + ranks, "--nodes", "" + nodes);
    }

    /** A run whose options will name hosts and DPUs. It chooses its own transport. */
    public static Launch onMachines(int ranks) {
        return new Launch().options("-n", "" + ranks);
    }

    /** A run as one would write it for mpirun, with the programs among the options and no {@code --}. */
    public static Launch line(String... words) {
        return new Launch().options(words);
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

    /** Gives an option this value, unless it has one. */
    public Launch orElse(String option, String value) {
        return options.contains(option) ? this : options(option, value);
    }

    public boolean asksForDirectRoute() {
        return Collections.indexOfSubList(options, List.of("--route", "direct")) >= 0;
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

    /** Only for {@link #run}, in a class that is marked {@link InGuest}. */
    public Launch inGuest() {
        inGuest = true;
        return this;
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
                .program("java")
                .program(CLASSES.options(Checkout.TEST_CLASSES).toArray(String[]::new))
                .program(main.getName())
                .program(arguments);
    }

    public Running start() {
        return new Running(build(), deadline);
    }

    public Result run() {
        return inGuest ? Guest.run(folder, build().command()) : Running.run(build(), deadline);
    }

    private ProcessBuilder build() {
        List<String> command = new ArrayList<>(List.of("env"));
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(wrapper);
        command.addAll(List.of(Checkout.script("bluejay"), "run"));
        if (!inGuest
                && options.contains("--nodes")
                && !options.contains("--transport")
                && !options.contains("--host-link")
                && !options.contains("--dpu-link")) {
            command.addAll(List.of("--transport", "local"));
        }
        command.addAll(options);
        if (!program.isEmpty()) {
            command.add("--");
        }
        command.addAll(program);
        return new ProcessBuilder(command).directory(folder.toFile());
    }
}
