package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.Mpirun;
import java.util.List;
import java.util.Map;

/** A cluster that has been made ready for one run. The run's clean-up owns whatever that took. */
public interface Site {
    int serverCount();

    /** The servers' mpirun, in the words of a message. */
    String describeServersMpirun();

    /** The command that starts the servers. It takes their input, and gives their output. */
    ProcessBuilder prepareServers(ServerSetup setup, String secret);

    /**
     * The command that starts the program.
     *
     * @param variables for the ranks; their values appear on no command line
     * @param addresses of the servers, by number; none with mode off
     */
    ProcessBuilder prepareProgram(Program program, Map<String, String> variables, List<String> addresses);

    /** Whether any rank of the program is still running, on a machine that can be reached. */
    boolean hasRunningRanks(Mpirun program);

    /** The counts of the ranks that have finished so far. */
    Summary summary();
}
