package dev.bluejay.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;

class CLibraryTest extends ClientContract {
    private static final String CLIENT = "target/native/tests/contract_client";

    @BeforeAll
    static void buildTheClient() throws IOException, InterruptedException {
        linesOf(new ProcessBuilder("timeout", "300", "make", "--silent", CLIENT));
    }

    @Override
    List<String> run(Task task, Map<String, String> variables, int rank, int ranks)
            throws IOException, InterruptedException {
        ProcessBuilder client = new ProcessBuilder("timeout", "60", CLIENT, task.name(), "" + rank, "" + ranks);
        client.environment().keySet().removeIf(name -> name.startsWith("BLUEJAY_"));
        client.environment().putAll(variables);
        return linesOf(client);
    }

    private static List<String> linesOf(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output.lines().toList();
    }
}
