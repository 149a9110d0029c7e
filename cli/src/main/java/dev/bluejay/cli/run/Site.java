package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.Mpirun;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A cluster that has been made ready for one run. The run's clean-up owns whatever that took. */
public interface Site {
    int serverCount();

    /** The servers' mpirun, in the words of a message. */
    String describeServersMpirun();

    /** Contacts the servers' machines, where the transport was chosen without them, and returns the one that suits all. */
    TransportSetup checkServerMachines(TransportSetup chosen);

    /** The command that starts the servers. It takes their input, and gives their output. */
    ProcessBuilder prepareServers(ServerSetup setup, String secret);

    /**
     * The command that starts the program.
     *
     * @param variables for the ranks; their values appear on no command line
     * @param addresses of the servers, by number; none with mode off
     */
    ProcessBuilder prepareProgram(Program program, Map<String, String> variables, List<String> addresses);

    /** Whether it is known before they start which servers each host will have. */
    boolean knowsServerNumbers();

    /** As {@link #prepareProgram}, for ranks that learn of their servers from an announcement. */
    ProcessBuilder prepareProgramBeforeServers(Program program, Map<String, String> variables);

    /** Whether to start servers for those ranks. Where they share the program's machine, not before a rank looks for them. */
    boolean wantsServers();

    /** Tells those ranks the servers' addresses, by number. */
    void announce(List<String> addresses);

    /** Tells those that can be reached to expect no servers. */
    void announceNone(String cause);

    /** Has the servers' machines end what is left there, and waits for none of them. */
    void abandonServers();

    /** Whether any rank of the program is still running, on a machine that can be reached. */
    boolean hasRunningRanks(Mpirun program);

    /** Where ranks leave their files, on their hosts. */
    Path resultsFolder();

    /** The names and the lines of the files that ranks have left there so far. */
    List<String> readResults();

    int ranks();

    default Summary summary() {
        return Summary.of(readResults(), ranks());
    }
}
