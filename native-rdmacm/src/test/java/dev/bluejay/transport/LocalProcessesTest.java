package dev.bluejay.transport;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalProcessesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "deregistering_is_a_fence",
                "closing_is_a_fence",
                "a_child_that_cleans_up_leaves_the_lane_alone",
                "a_killed_host_is_lost_though_its_child_lives",
                "silent_and_confused_peers_are_dropped",
                "both_ends_refuse_another_user",
                "only_the_process_that_connected_may_greet",
                "only_the_process_that_connected_is_written"
            })
    void holdsBetweenProcesses(String name) {
        Programs.assertPasses("local_processes", "local", name);
    }

    @ParameterizedTest
    @FieldSource("dev.bluejay.transport.Programs#ADMISSION_CASES")
    void boundsItsPeers(String name) {
        Programs.assertPasses("admission_processes", "local", name);
    }
}
