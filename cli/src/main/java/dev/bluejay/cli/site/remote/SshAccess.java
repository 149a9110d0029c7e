package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.devices.Machine;
import dev.bluejay.cli.hostfile.MachineName;
import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Logs in to every machine but this one. */
public record SshAccess(Ssh ssh) implements Access {
    @Override
    public List<String> to(RemoteMachine machine, Duration silence) {
        return isThisMachine(machine) ? Ssh.toThisMachine() : ssh.to(machine.login(), silence);
    }

    @Override
    public Map<String, String> variablesToReach(Dialect dialect, List<String> hosts, Path folder) {
        return dialect.variablesToReach(hosts, ssh, folder);
    }

    private static boolean isThisMachine(RemoteMachine machine) {
        String login = machine.login();
        String own = Machine.name().toLowerCase(Locale.ROOT);
        // A DPU may be named after its host, as in node1.dpu.example.
        boolean named = machine.role() == Role.HOSTS ? MachineName.match(login, own) : login.equals(own);
        return login.equals("localhost") || login.equals("127.0.0.1") || named;
    }
}
