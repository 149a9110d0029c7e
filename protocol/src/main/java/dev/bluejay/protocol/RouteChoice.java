package dev.bluejay.protocol;

import org.jspecify.annotations.Nullable;

/**
 * The route that a request asks for, or that several come to.
 *
 * @param obstacle what keeps their group from the direct route for good
 */
public record RouteChoice(boolean direct, @Nullable String obstacle) {
    public static final RouteChoice DIRECT = new RouteChoice(true, null);
    public static final RouteChoice STAGED = new RouteChoice(false, null);

    /** As long as a message between servers has room for, beside the cause of a fault. */
    private static final int OBSTACLE_CHARS = 300;

    public static RouteChoice stagedFor(String obstacle) {
        return new RouteChoice(
                false, Fault.oneLine(obstacle.substring(0, Math.min(obstacle.length(), OBSTACLE_CHARS))));
    }

    /** A job goes direct only if all its requests ask for that. */
    public RouteChoice and(RouteChoice other) {
        return obstacle != null || other.direct ? this : other;
    }
}
