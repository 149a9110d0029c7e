package dev.bluejay.server.sim;

/** What all the parts of one run share. */
record World(Dice dice, Trace trace, Clock clock, Defect defect) {}
