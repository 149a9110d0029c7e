/**
 * A whole cluster of real engines on a fake transport, exchange and clock, run from a seed.
 *
 * <p>A {@code Scenario} says what the ranks do, and a {@code Cluster} runs it. The fakes take every liberty that their
 * interfaces allow, and fail the run if an engine takes one that they do not. The {@code Oracle} judges the outcomes.
 */
package dev.bluejay.server.sim;
