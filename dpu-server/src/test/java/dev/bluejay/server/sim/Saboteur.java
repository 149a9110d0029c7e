package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Scenario.Mishap;
import java.util.List;

/** Brings about one mishap, as soon as it finds a victim in the right stage. */
final class Saboteur {
    /** How many ranks it looks at after each event. Some stages last for only a few. */
    private static final int LOOKS = 3;

    private final Mishap mishap;
    private final List<Host> hosts;
    private final List<Node> nodes;
    private final Outages outages;
    private final Oracle oracle;
    private final Dice dice;
    private final Trace trace;

    Saboteur(World world, Mishap mishap, List<Host> hosts, List<Node> nodes, Outages outages, Oracle oracle) {
        this.mishap = mishap;
        this.hosts = hosts;
        this.nodes = nodes;
        this.outages = outages;
        this.oracle = oracle;
        dice = world.dice();
        trace = world.trace();
    }

    /** Returns whether it has struck a rank, or that rank's server. */
    boolean tryStrike() {
        if (trace.total() < mishap.afterEvents()) {
            return false;
        }
        for (int look = 0; look < LOOKS; look++) {
            Host host = dice.pick(hosts);
            if (isIn(Stage.ADMITTED, host) && suits(host) && isIn(mishap.stage(), host)) {
                record(host);
                strike(host, host.server());
                return true;
            }
        }
        return false;
    }

    private void record(Host host) {
        for (Stage stage : Stage.values()) {
            if (isIn(stage, host)) {
                trace.addStrike(mishap.kind(), stage);
            }
        }
    }

    private boolean suits(Host host) {
        return switch (mishap.kind()) {
            case KILL_RANK, BREAK_LANE, STOP_RUN -> true;
            case BREAK_DATA_LANE -> host.hasDataLane();
            case EARLY_GOODBYE, BABBLE -> !host.isJoining();
            case KILL_COORDINATOR -> host.server() == 0;
            case CUT_OFF_COORDINATOR -> host.server() == 0 && nodes.size() > 1;
            case KILL_SERVER, CUT_OFF_SERVER, CUT_LINK -> host.server() != 0;
        };
    }

    private boolean isIn(Stage stage, Host host) {
        Node node = nodes.get(host.server());
        return switch (stage) {
            case ADMITTED -> host.isInRun() && !node.hasExited();
            case JOINING -> host.isJoining();
            case VOTING -> host.awaitsAResult();
            case ANNOUNCING -> node.exchange().isAnnouncing();
            case DONE, FAILED -> host.expectsNotice(stage == Stage.DONE);
            default -> node.hasJobIn(stage, host.rank());
        };
    }

    private void strike(Host host, int server) {
        switch (mishap.kind()) {
            case KILL_RANK -> host.kill();
            case BREAK_LANE -> host.breakOneLane();
            case BREAK_DATA_LANE -> host.breakOneDataLane();
            case EARLY_GOODBYE -> host.leaveEarly();
            case BABBLE -> host.babble();
            case KILL_SERVER, KILL_COORDINATOR -> nodes.get(server).kill();
            case CUT_OFF_SERVER, CUT_OFF_COORDINATOR -> {
                for (int other = 0; other < nodes.size(); other++) {
                    outages.cut(server, other);
                }
            }
            case CUT_LINK -> outages.cut(server, (server + dice.between(1, nodes.size() - 1)) % nodes.size());
            case STOP_RUN -> {
                oracle.onStopRequested();
                nodes.getFirst().requestStop();
            }
        }
    }
}
