package dev.bluejay.server.mpi;

import dev.bluejay.server.cluster.ExchangeException;
import java.nio.file.Files;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How Java reaches libmpi. */
public enum Binding {
    /** mpi.jar where it can be used, and otherwise the Foreign Function API. */
    AUTO,
    JAR,
    FFI;

    public static final String VARIABLE = "BLUEJAY_EXCHANGE";

    /** Reads the value of {@link #VARIABLE}. */
    public static Binding parse(@Nullable String value) {
        return switch (value) {
            case null -> AUTO;
            case "", "auto" -> AUTO;
            case "jar" -> JAR;
            case "ffi" -> FFI;
            default -> throw new ExchangeException(VARIABLE + " must be auto, jar or ffi, not '" + value + "'");
        };
    }

    /** MPI, started, and words for the log on how it is called. */
    record Started(Mpi mpi, String how) {}

    Started start(Libmpi library) {
        Optional<String> obstacle = this == FFI ? Optional.of(VARIABLE + " is ffi") : obstacleToJar(library);
        if (obstacle.isEmpty()) {
            return new Started(JarMpi.start(), "mpi.jar");
        }
        if (this == JAR) {
            throw new ExchangeException("cannot use mpi.jar, since " + obstacle.get() + "; unset " + VARIABLE
                    + ", or configure Open MPI with --enable-mpi-java");
        }
        return new Started(ForeignMpi.start(library), "the Foreign Function API, since " + obstacle.get());
    }

    private static Optional<String> obstacleToJar(Libmpi library) {
        // One from elsewhere on the library path would belong to another Open MPI.
        if (!Files.exists(library.file().resolveSibling("libmpi_java.so"))) {
            return Optional.of("this Open MPI has no libmpi_java");
        }
        try {
            Class.forName("mpi.MPI");
            return Optional.empty();
        } catch (ClassNotFoundException _) {
            return Optional.of("there is no mpi.jar for this Open MPI");
        } catch (LinkageError e) {
            return Optional.of("the Java bindings do not load: " + e);
        }
    }
}
