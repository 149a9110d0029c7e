package dev.bluejay.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class JavaClientTest extends ClientContract {
    @Override
    List<String> run(Task task, Map<String, String> variables, int rank, int ranks) {
        Settings settings = new Settings(variables);
        List<String> lines = new ArrayList<>(settings.warnings());
        try {
            settings.route();
            if (!settings.offloads()) {
                lines.add("off");
            } else if (task == Task.SESSION) {
                Session session = Session.open(settings, rank, ranks);
                lines.add("welcomed by server " + session.server());
                lines.add(postOneRequest(session));
                session.leave();
            } else {
                lines.add(settings.serverOf(rank, ranks) + ", timeouts "
                        + settings.connectTimeout().toSeconds() + " and "
                        + settings.peerTimeout().toSeconds());
            }
        } catch (BluejayException e) {
            lines.add("error: " + e.getMessage());
        }
        return lines;
    }

    @Test
    void knowsTheSameVariablesAsTheCLibrary() throws IOException {
        String source = Files.readString(Path.of("src/main/c/settings.c"));

        assertThat(Pattern.compile("\\{\"(BLUEJAY_\\w+)\"")
                        .matcher(source)
                        .results()
                        .map(row -> row.group(1)))
                .containsExactlyElementsOf(Settings.KNOWN);
    }

    private static String postOneRequest(Session session) {
        List<String> outcome = new ArrayList<>();
        HostBuffer empty = new HostBuffer(0, 0, Keys.NONE, Datatype.BYTE, new Blocks.Even(0));
        session.post(
                0,
                cause -> outcome.add(cause == null ? "request succeeded" : "request failed: " + cause),
                cookie -> new Request(cookie, 0, empty, empty));
        while (outcome.isEmpty()) {
            session.nap();
            session.poll();
        }
        return outcome.getFirst();
    }
}
