package dev.bluejay.client;

import dev.bluejay.protocol.Spelling;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Transport;
import dev.bluejay.transport.TransportException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code BLUEJAY_*} variables that the Java client reads. A bad one is a {@link BluejayException}. */
final class Settings {
    enum Route {
        AUTO,
        STAGED,
        DIRECT
    }

    private static final Duration DEFAULT_CONNECT_TIMEOUT = Duration.ofSeconds(30);
    private static final long LONGEST_TIMEOUT_S = Duration.ofDays(1).toSeconds();

    /** Those that any part of Bluejay reads, since a rank inherits them all. settings.c has the same list. */
    static final List<String> KNOWN = List.of(
            "BLUEJAY_MODE",
            "BLUEJAY_ROUTE",
            "BLUEJAY_THRESHOLD",
            "BLUEJAY_CACHE",
            "BLUEJAY_CONNECT_TIMEOUT",
            "BLUEJAY_PEER_TIMEOUT",
            "BLUEJAY_SERVERS",
            "BLUEJAY_SERVERS_FILE",
            "BLUEJAY_SERVER_NUMBERS",
            "BLUEJAY_PROFILE",
            "BLUEJAY_SECRET",
            "BLUEJAY_TALLY",
            "BLUEJAY_MAX_REGION_MIB",
            "BLUEJAY_EXCHANGE",
            "BLUEJAY_JAVA",
            "BLUEJAY_SITE",
            "BLUEJAY_RUN_DIR");

    private final Map<String, String> variables;

    Settings(Map<String, String> variables) {
        this.variables = variables;
    }

    /** One for each variable that looks like ours and is not. */
    List<String> warnings() {
        return variables.keySet().stream()
                .filter(name -> name.startsWith("BLUEJAY_") && !KNOWN.contains(name))
                .sorted()
                .map(name -> "ignoring the unknown variable " + name + "; did you mean "
                        + Spelling.nearest(name.toUpperCase(Locale.ROOT), KNOWN, known -> known) + "?")
                .toList();
    }

    /** A program that calls this client has chosen to offload, so {@code auto} has nothing to decide. */
    boolean offloads() {
        return switch (get("BLUEJAY_MODE", "auto").toLowerCase(Locale.ROOT)) {
            case "auto", "always" -> true;
            case "off" -> false;
            default -> throw badValue("BLUEJAY_MODE", "auto, always or off");
        };
    }

    Route route() {
        try {
            return Route.valueOf(get("BLUEJAY_ROUTE", "auto").toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException _) {
            throw badValue("BLUEJAY_ROUTE", "auto, staged or direct");
        }
    }

    /** Ranks are dealt out to the servers in consecutive runs, the longer runs first. */
    Address serverOf(int rank, int ranks) {
        List<String> servers = List.of(required("BLUEJAY_SERVERS").split(",", -1));
        int shortRun = ranks / servers.size();
        int inLongRuns = ranks % servers.size() * (shortRun + 1);
        int server =
                rank < inLongRuns ? rank / (shortRun + 1) : ranks % servers.size() + (rank - inLongRuns) / shortRun;
        try {
            return Address.parse(servers.get(server).strip());
        } catch (TransportException _) {
            throw badValue(
                    "BLUEJAY_SERVERS", "addresses such as rdmacm://10.0.0.1:7471 or local://NAME, with commas between");
        }
    }

    String secret() {
        return required("BLUEJAY_SECRET");
    }

    Duration connectTimeout() {
        return timeout("BLUEJAY_CONNECT_TIMEOUT", DEFAULT_CONNECT_TIMEOUT);
    }

    Duration peerTimeout() {
        return timeout("BLUEJAY_PEER_TIMEOUT", Transport.DEFAULT_PEER_TIMEOUT);
    }

    @Nullable
    Path countsFolder() {
        String folder = get("BLUEJAY_TALLY", "");
        return folder.isEmpty() ? null : Path.of(folder);
    }

    private Duration timeout(String name, Duration fallback) {
        String seconds = get(name, Long.toString(fallback.toSeconds()));
        // What strtol takes in the C library.
        if (!seconds.matches("\\s*\\+?0*[1-9][0-9]{0,4}") || Long.parseLong(seconds.strip()) > LONGEST_TIMEOUT_S) {
            throw badValue(name, "a whole number of seconds from 1 to " + LONGEST_TIMEOUT_S);
        }
        return Duration.ofSeconds(Long.parseLong(seconds.strip()));
    }

    private BluejayException badValue(String name, String validValues) {
        return new BluejayException(name + " is '" + variables.get(name) + "', but must be " + validValues);
    }

    /** An empty variable counts as unset. */
    private String get(String name, String fallback) {
        String value = variables.getOrDefault(name, "");
        return value.isEmpty() ? fallback : value;
    }

    private String required(String name) {
        String value = get(name, "");
        if (value.isEmpty()) {
            throw new BluejayException(name + " is not set; start the program with bluejay run");
        }
        return value;
    }
}
