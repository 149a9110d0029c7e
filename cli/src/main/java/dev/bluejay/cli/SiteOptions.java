package dev.bluejay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** What a site says of its DPUs, in a file of options. */
final class SiteOptions extends DpuOptions {
    private static final String VARIABLE = "BLUEJAY_SITE";
    private static final int MOST_BYTES = 64 << 10;

    @Option(names = "--interface", paramLabel = "NAME", split = ",")
    private List<String> interfaces = List.of();

    private final Path file;

    private SiteOptions(Path file) {
        this.file = file;
    }

    /** From the file that the variable names, or else from the installation's, which need not exist. */
    static SiteOptions read() {
        String named = System.getenv().getOrDefault(VARIABLE, "");
        Path file = named.isEmpty() ? Installation.running().siteOptions() : Path.of(named);
        return named.isEmpty() && Files.notExists(file) ? new SiteOptions(file) : read(file);
    }

    static SiteOptions read(Path file) {
        List<String> words = new ArrayList<>();
        List<String> lines = readText(file).lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            try {
                List<String> line = lines.get(i).startsWith("#") ? List.of() : Shell.split(lines.get(i));
                // Each line is tried alone, so that a mistake has a number.
                if (!line.isEmpty()) {
                    parse(file, line);
                }
                words.addAll(line);
            } catch (ParameterException | LaunchException e) {
                throw new LaunchException(file + ":" + (i + 1) + ": " + e.getMessage());
            }
        }
        try {
            return parse(file, words);
        } catch (ParameterException e) {
            throw new LaunchException(file + ": " + e.getMessage());
        }
    }

    void fill(DpuOptions users) {
        users.fillFrom(this, file);
    }

    List<String> interfaces() {
        return interfaces;
    }

    private static SiteOptions parse(Path file, List<String> words) {
        SiteOptions options = new SiteOptions(file);
        new CommandLine(options).setExpandAtFiles(false).parseArgs(words.toArray(String[]::new));
        return options;
    }

    private static String readText(Path file) {
        try (InputStream input = Files.newInputStream(file)) {
            byte[] bytes = input.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw new LaunchException(file + ": a site's options are limited to " + (MOST_BYTES >> 10) + " KiB");
            }
            return new String(bytes, UTF_8).replace("\uFEFF", "");
        } catch (NoSuchFileException _) {
            throw new LaunchException(VARIABLE + " names " + file + ", but there is no such file");
        } catch (IOException e) {
            throw new LaunchException("read the site's options in " + file, e);
        }
    }
}
