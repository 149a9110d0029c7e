/** What {@code scripts/soak} runs: the driver, its verdicts, and the Java ranks. The C ranks are in src/test/c/soak. */
package dev.bluejay.cluster.soak;
