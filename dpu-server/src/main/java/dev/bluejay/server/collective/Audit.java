package dev.bluejay.server.collective;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Request;

/**
 * What some requests say of a range of a call's blocks. Among n members, the block from s to d has the number s × n + d.
 *
 * @param sender the rank that sends the range's first block
 * @param balance over all requests it is zero if the range's counts agree
 */
public record Audit(int sender, int receiver, long balance, long sentBytes, long receivedBytes) {
    /** Audits the blocks from {@code first} to just before {@code end} in a local member's request. */
    public static Audit of(Placement placement, int local, Request request, long first, long end) {
        long members = placement.members().size();
        int member = placement.memberOf(local);
        long balance = 0;
        long sentBytes = 0;
        long receivedBytes = 0;
        for (int other = 0; other < members; other++) {
            long sent = member * members + other;
            if (first <= sent && sent < end) {
                balance += hash(sent, request.send().blockBytes(other));
                sentBytes += request.send().blockBytes(other);
            }
            long received = other * members + member;
            if (first <= received && received < end) {
                balance -= hash(received, request.receive().blockBytes(other));
                receivedBytes += request.receive().blockBytes(other);
            }
        }
        int sender = placement.members().get((int) (first / members)).rank();
        int receiver = placement.members().get((int) (first % members)).rank();
        return new Audit(sender, receiver, balance, sentBytes, receivedBytes);
    }

    private static long hash(long block, long bytes) {
        return BlockHash.mix(BlockHash.mix(block) + bytes);
    }

    public Audit plus(Audit other) {
        return new Audit(
                sender,
                receiver,
                balance + other.balance,
                sentBytes + other.sentBytes,
                receivedBytes + other.receivedBytes);
    }

    /** For all requests, and a range of one block. */
    public Fault describe() {
        return Sizes.disagreement("rank " + sender + " sends " + sentBytes + " bytes to rank " + receiver
                + ", which expects " + receivedBytes);
    }
}
