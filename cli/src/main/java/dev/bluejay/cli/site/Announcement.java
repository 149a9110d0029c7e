package dev.bluejay.cli.site;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The file in which ranks look for servers that start after them. It must appear whole, so a draft is renamed. */
public final class Announcement {
    public static final String FILE = "addresses";
    public static final String DRAFT = "addresses.new";

    /** What a rank leaves when it has looked in vain. */
    public static final String WANTED = "addresses.wanted";

    /** Lists the servers that are dealt to the ranks. */
    public static final String NUMBERS_VARIABLE = "BLUEJAY_SERVER_NUMBERS";

    private Announcement() {}

    /** Ranks would prefer any BLUEJAY_SERVERS that the user's shell has. */
    public static Map<String, String> variables(Path folder) {
        return Map.of("BLUEJAY_SERVERS_FILE", folder.resolve(FILE).toString(), "BLUEJAY_SERVERS", "");
    }

    public static String of(List<String> addresses) {
        return String.join("\n", addresses) + "\n";
    }

    public static String ofNone(String cause) {
        return "none " + cause + "\n";
    }
}
