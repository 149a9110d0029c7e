package dev.bluejay.server.route.staged;

import dev.bluejay.server.cluster.ControlMessage.Drained;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.cluster.Team;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a job's team, or makes it. Making one blocks this thread until all its servers do the same, and meanwhile it
 * would answer neither hosts nor pings. So they first tell each other that they are ready.
 */
final class Teams {
    private final Exchange exchange;
    private final Mailbox mailbox;
    private final Map<Long, Integer> drainedByTicket = new HashMap<>();
    private long announcedTicket = -1;

    Teams(Exchange exchange, Mailbox mailbox) {
        this.exchange = exchange;
        this.mailbox = mailbox;
    }

    void onDrained(Drained drained) {
        drainedByTicket.merge(drained.ticket(), 1, Integer::sum);
    }

    /** A team is made only once this server is drained, since another might be waiting for a chunk in flight. */
    @Nullable
    Team tryFind(List<Integer> servers, long ticket, boolean drained) {
        Team team = exchange.findTeam(servers);
        if (team != null || !drained) {
            return team;
        }
        if (announcedTicket != ticket) {
            announcedTicket = ticket;
            servers.forEach(server -> mailbox.send(server, new Drained(ticket)));
        }
        return drainedByTicket.remove(ticket, servers.size()) ? exchange.createTeam(servers) : null;
    }
}
