package dev.bluejay.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WarmUpTest {
    @Test
    void takesFourCallsARoundToTheirEndOnBothEnginesUntilItIsNoLongerWanted() {
        int[] rounds = {0};

        assertThat(WarmUp.run(() -> rounds[0]++ < 3)).isEqualTo(3 * 4 * 2);
    }
}
