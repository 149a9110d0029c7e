package dev.bluejay.server.route;

import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToRoute;
import dev.bluejay.server.route.Route.Stall;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All of a server's routes, as one. A job goes to the first that takes its ticket. */
public final class Routes implements Route {
    /** An array, so that a poll allocates no iterator. */
    private final Route[] routes;

    public Routes(Route... routes) {
        this.routes = routes.clone();
    }

    @Override
    public void onPosted(Job job, int local) {
        for (Route route : routes) {
            route.onPosted(job, local);
        }
    }

    @Override
    public boolean tryStart(Job job, Ticket ticket) {
        boolean taken = false;
        for (Route route : routes) {
            if (!taken && route.tryStart(job, ticket)) {
                taken = true;
            } else {
                route.letGo(job);
            }
        }
        return taken;
    }

    @Override
    public void letGo(Job job) {
        for (Route route : routes) {
            route.letGo(job);
        }
    }

    @Override
    public boolean knowsGroup(long group) {
        return any(route -> route.knowsGroup(group));
    }

    @Override
    public void failJobsOf(int rank) {
        for (Route route : routes) {
            route.failJobsOf(rank);
        }
    }

    @Override
    public void onMessage(ToRoute message) {
        for (Route route : routes) {
            route.onMessage(message);
        }
    }

    @Override
    public void stop() {
        for (Route route : routes) {
            route.stop();
        }
    }

    @Override
    public int poll(long nowNs) {
        int work = 0;
        for (Route route : routes) {
            work += route.poll(nowNs);
        }
        return work;
    }

    @Override
    public boolean isIdle() {
        return !any(route -> !route.isIdle());
    }

    @Override
    public boolean awaitsMessages() {
        return any(Route::awaitsMessages);
    }

    @Override
    public long steps() {
        return Stream.of(routes).mapToLong(Route::steps).sum();
    }

    @Override
    public List<Integer> findStalledServers() {
        return Stream.of(routes)
                .flatMap(route -> route.findStalledServers().stream())
                .toList();
    }

    @Override
    public @Nullable Stall findStall() {
        return Stream.of(routes)
                .flatMap(route -> Stream.ofNullable(route.findStall()))
                .findFirst()
                .orElse(null);
    }

    private boolean any(Predicate<Route> test) {
        for (Route route : routes) {
            if (test.test(route)) {
                return true;
            }
        }
        return false;
    }
}
