package dev.bluejay.cli.hostfile;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a hostfile says about logging in to a host. What is null is left to ssh. */
public record Login(@Nullable String user, @Nullable Integer port) {
    static final Login USUAL = new Login(null, null);

    private static final int MOST_PORT = 65_535;

    /** As in mpirun, {@code username=} overrides the user who is named before the host. */
    static Login parse(Line line, @Nullable String userBefore) {
        String user = line.settings().getOrDefault(Line.Key.USER, userBefore);
        if (user != null && !MachineName.isValid(user)) {
            throw line.mistake(MachineName.show(user) + " is not a user's name");
        }
        String text = line.settings().get(Line.Key.PORT);
        if (text != null && !(text.matches("[1-9][0-9]{0,4}") && Integer.parseInt(text) <= MOST_PORT)) {
            throw line.mistake(MachineName.show(text) + " is not a port from 1 to " + MOST_PORT);
        }
        return new Login(user, text == null ? null : Integer.valueOf(text));
    }

    public List<String> sshOptions() {
        List<String> options = new ArrayList<>();
        if (user != null) {
            options.addAll(List.of("-l", user));
        }
        if (port != null) {
            options.addAll(List.of("-p", port.toString()));
        }
        return options;
    }

    Login overriddenBy(Login later) {
        return new Login(later.user != null ? later.user : user, later.port != null ? later.port : port);
    }
}
