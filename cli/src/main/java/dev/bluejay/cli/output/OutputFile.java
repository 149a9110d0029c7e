package dev.bluejay.cli.output;

import dev.bluejay.cli.shell.LaunchException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** A file that is known to be writable long before it is written, and that only complete text replaces. */
record OutputFile(Path path) {
    /** Leaves everything as it was. */
    static OutputFile check(Path given) {
        try {
            if (Files.isDirectory(given)) {
                throw new IOException("it is a folder; name a file");
            }
            if (Files.exists(given) && !Files.isWritable(given)) {
                throw new AccessDeniedException(given.toString());
            }
            if (isStream(given)) {
                return new OutputFile(given);
            }
            Path real = Files.exists(given)
                    ? given.toRealPath()
                    : given.toAbsolutePath().resolveSibling("").toRealPath().resolve(given.getFileName());
            Files.delete(Files.createFile(draftBeside(real)));
            return new OutputFile(real);
        } catch (IOException e) {
            throw failure(given, e);
        }
    }

    void write(String text) {
        try {
            if (isStream(path)) {
                Files.writeString(path, text, StandardOpenOption.WRITE);
            } else {
                replaceWith(text);
            }
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    private void replaceWith(String text) throws IOException {
        Path draft = draftBeside(path);
        try {
            Files.writeString(draft, text, StandardOpenOption.CREATE_NEW);
            if (Files.exists(path)) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(path));
            }
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** A pipe or a device, which must be written to and not replaced. */
    private static boolean isStream(Path path) {
        return Files.exists(path) && !Files.isRegularFile(path);
    }

    private static Path draftBeside(Path path) {
        return path.resolveSibling(".bluejay-" + UUID.randomUUID());
    }

    private static LaunchException failure(Path path, IOException cause) {
        String why = switch (cause) {
            case NoSuchFileException _ -> "its folder does not exist, or takes no files";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException other -> other.getReason();
            default -> cause.getMessage();
        };
        return new LaunchException("cannot write " + path + ": " + why);
    }
}
