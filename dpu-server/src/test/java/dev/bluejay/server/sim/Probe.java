package dev.bluejay.server.sim;

import dev.bluejay.server.EngineSeam;
import dev.bluejay.server.collective.Placement;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reaches into an engine by reflection, so that the product needs no hooks. No other class knows its fields. */
final class Probe {
    private static final ClassValue<Map<String, Field>> FIELDS = new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> type) {
            Field[] fields = type.getDeclaredFields();
            Field.setAccessible(fields, true);
            return Arrays.stream(fields).collect(Collectors.toMap(Field::getName, field -> field));
        }
    };

    private final Object engine;

    Probe(EngineSeam seam) {
        engine = get(seam, "engine");
    }

    /** Whether one of this rank's jobs is in a stage that only the engine knows of. */
    boolean hasJobIn(Stage stage, int rank) {
        Stream<?> jobs = switch (stage) {
            case GATHERING, READY ->
                waitingJobs().filter(job -> get(job, "state").toString().equals(stage.name()));
            case QUEUED -> staged("queued").map(running -> get(running, "job"));
            case READING -> jobsOfChunks("reading");
            case EXCHANGING -> jobsOfChunks("exchanging");
            case WRITING -> jobsOfChunks("writing");
            case CONFIRMING ->
                Stream.of(routes())
                        .skip(1)
                        .flatMap(route -> values(get(get(route, "confirmations"), "unconfirmed")).stream());
            case EARLY, TICKETED, WRITTEN, RECALLING ->
                values(get(routes()[0], "jobs")).stream()
                        .filter(direct -> get(direct, "state").toString().equals(stage.name()))
                        .map(direct -> get(direct, "job"));
            default -> throw new IllegalArgumentException(stage.name());
        };
        return jobs.anyMatch(job -> ((Placement) get(job, "placement")).localOf(rank) >= 0);
    }

    /** Moves the large staged job with the newest ticket to the front. */
    void jumpTheQueue() {
        Deque<Object> queued = queue(routes()[2], "queued");
        if (queued.size() > 1) {
            queued.addFirst(queued.removeLast());
        }
    }

    private Stream<?> waitingJobs() {
        return values(get(get(engine, "groups"), "groups")).stream()
                .flatMap(group -> values(get(group, "waiting")).stream());
    }

    private Stream<?> jobsOfChunks(String name) {
        return staged(name).map(chunk -> get(get(chunk, "running"), "job"));
    }

    @SuppressWarnings("unchecked") // Only its own elements are put back.
    private static Deque<Object> queue(Object route, String name) {
        return (Deque<Object>) get(route, name);
    }

    private Stream<?> staged(String name) {
        return Stream.of(routes()).skip(1).flatMap(route -> queue(route, name).stream());
    }

    /** The direct one, and the staged one for small and for large jobs. */
    private Object[] routes() {
        return (Object[]) get(get(engine, "route"), "routes");
    }

    private static Collection<?> values(Object map) {
        return ((Map<?, ?>) map).values();
    }

    private static Object get(Object owner, String name) {
        Field field = FIELDS.get(owner.getClass()).get(name);
        if (field == null) {
            throw new LinkageError(owner.getClass() + " has no field " + name + " any more; tell Probe its new name");
        }
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot read " + field, e);
        }
    }
}
