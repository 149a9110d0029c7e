package dev.bluejay.cluster;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.ranks.Endurance;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Tag("long")
@Isolated("each of its many small calls would wait for a core")
class ResidentSizeTest {
    @Test
    void serversKeepTheirMemoryFlatOverManyCallsAndThenSleep() {
        Result result = Cases.assertPass(Launch.of(2, 2), Endurance.class, "residentSizeStaysFlat", "idleServersSleep");

        System.out.print(result.assertAllOffloaded().out());
    }
}
