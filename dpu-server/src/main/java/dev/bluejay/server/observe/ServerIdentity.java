package dev.bluejay.server.observe;

/**
 * Which server this is.
 *
 * @param run the same on all servers of a run, and different between runs
 */
public record ServerIdentity(int server, int servers, String machine, String run) {}
