package dev.bluejay.server.collective;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;

/**
 * Which server holds each member of a group, as one of those servers sees it.
 *
 * <p>Three numberings meet here. A <em>member</em> is a place in the host's communicator, a <em>peer</em> is a place
 * among the group's servers, and a <em>local</em> is a place among the members that this server holds.
 */
public final class Placement {
    private final List<Member> members;
    private final List<Integer> servers;
    private final int[][] membersByPeer;
    private final int self;
    private final boolean balanced;
    private final long digest;
    private final BlockHash blockHash;

    /** The server must hold at least one of the members. */
    public Placement(List<Member> members, int server) {
        TreeMap<Integer, List<Integer>> byServer = new TreeMap<>();
        long hash = 0;
        for (int member = 0; member < members.size(); member++) {
            Member entry = members.get(member);
            byServer.computeIfAbsent(entry.server(), _ -> new ArrayList<>()).add(member);
            hash = BlockHash.mix(hash + ((long) entry.rank() << Integer.SIZE) + entry.server());
        }
        this.members = members;
        servers = List.copyOf(byServer.keySet());
        membersByPeer = byServer.values().stream()
                .map(held -> held.stream().mapToInt(Integer::intValue).toArray())
                .toArray(int[][]::new);
        self = servers.indexOf(server);
        balanced = byServer.values().stream().allMatch(held -> held.size() * servers.size() == members.size());
        digest = hash;
        blockHash = new BlockHash(members.size());
    }

    public List<Member> members() {
        return members;
    }

    /** The group's servers, by peer. */
    public List<Integer> servers() {
        return servers;
    }

    public int locals() {
        return membersByPeer[self].length;
    }

    public int memberOf(int local) {
        return membersByPeer[self][local];
    }

    public int rankOf(int local) {
        return members.get(memberOf(local)).rank();
    }

    /** Returns -1 if the rank is no member, or another server's. */
    public int localOf(int rank) {
        for (int local = 0; local < locals(); local++) {
            if (rankOf(local) == rank) {
                return local;
            }
        }
        return -1;
    }

    public boolean hasMember(int rank) {
        return members.stream().anyMatch(member -> member.rank() == rank);
    }

    /** The same on all servers that were given the same members. */
    public long digest() {
        return digest;
    }

    /** Summarizes a local member's request, which must be free of faults. */
    public Sizes sizesOf(int local, Request request) {
        int distinctBlocks = request.isEven() ? 1 : members.size();
        long smallestBytes = Long.MAX_VALUE;
        long largestBytes = 0;
        long allSentBytes = 0;
        long allReceivedBytes = 0;
        for (int member = 0; member < distinctBlocks; member++) {
            long sentBytes = request.send().blockBytes(member);
            smallestBytes = Math.min(smallestBytes, sentBytes);
            largestBytes = Math.max(largestBytes, sentBytes);
            allSentBytes += sentBytes;
            allReceivedBytes += request.receive().blockBytes(member);
        }
        Collective collective = Collective.of(request.operation());
        int copies = collective.senders(members.size()) / distinctBlocks;
        long balance = blockHash.balance(memberOf(local), request);
        return new Sizes(
                request.isEven(),
                smallestBytes,
                rankOf(local),
                largestBytes,
                rankOf(local),
                balance,
                collective.sharesBlocks() ? largestBytes : copies * allSentBytes,
                copies * allReceivedBytes);
    }

    public int self() {
        return self;
    }

    public int peerOf(int member) {
        return Collections.binarySearch(servers, members.get(member).server());
    }

    public int[] membersOf(int peer) {
        return membersByPeer[peer];
    }

    /**
     * Orders the members for a server that reads from them all: the first of each peer, then the second of each, and so
     * on, beginning after this server. So at any time all links are in use, and no two servers read from one host.
     */
    public long turnOf(int member) {
        int peer = peerOf(member);
        long local = Arrays.binarySearch(membersByPeer[peer], member);
        return local * servers.size() + Math.floorMod(peer - self - 1, servers.size());
    }

    /** Whether every server holds the same number of members. */
    public boolean isBalanced() {
        return balanced;
    }
}
