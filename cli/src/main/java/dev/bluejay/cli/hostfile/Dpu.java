package dev.bluejay.cli.hostfile;

import java.util.List;

/**
 * A machine for servers.
 *
 * @param login the name, or {@code USER@NAME}, for ssh
 * @param addresses where its hosts reach it; with none its servers choose
 * @param origin where the user has named it
 */
public record Dpu(String login, List<String> addresses, String origin) {
    static Dpu parse(String login, List<String> addresses, String origin) {
        int name = login.indexOf('@') + 1;
        if (name > 0 && !MachineName.isValid(login.substring(0, name - 1))) {
            throw new HostfileException(origin, MachineName.show(login) + " does not begin with a user's name");
        }
        return new Dpu(login.substring(0, name) + MachineName.check(login.substring(name), origin), addresses, origin);
    }

    public String name() {
        return login.substring(login.indexOf('@') + 1);
    }

    boolean isSetUpAs(Dpu other) {
        return login.equals(other.login) && addresses.equals(other.addresses);
    }
}
