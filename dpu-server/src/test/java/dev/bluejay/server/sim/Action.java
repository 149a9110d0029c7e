package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Call.Group;

/** One line of a rank's script. After the last, the rank waits for all its calls and says goodbye. */
sealed interface Action {
    record Open(Group group) implements Action {}

    record Post(Call call) implements Action {}

    record Await(Call call) implements Action {}

    /** Each call has a ballot, among the members of its group. */
    record Vote(Call call) implements Action {}

    /** Closes the ballot unless its result has come, and waits for that. */
    record NeedResult(Call call) implements Action {}

    record Close(Group group) implements Action {}

    /** Makes no call for as long as anything else can happen. */
    record Compute() implements Action {}
}
