package dev.bluejay.server.session;

import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;

/** What the server keeps in memory on one session's behalf. */
public final class SessionQuota {
    private int groups;
    private int requests;
    private long tableEntries;

    public void chargeGroup(int members) {
        groups++;
        tableEntries += members;
    }

    public void refundGroup(int members) {
        groups--;
        tableEntries -= members;
    }

    public void chargeRequest(int entries) {
        requests++;
        tableEntries += entries;
    }

    public void refundRequest(int entries) {
        requests--;
        tableEntries -= entries;
    }

    public void chargeEntries(int entries) {
        tableEntries += entries;
    }

    public void refundEntries(int entries) {
        tableEntries -= entries;
    }

    boolean hasOpenRequests() {
        return requests > 0;
    }

    /** Outcomes that wait for a host which does not poll are kept too, so they count as requests. */
    void check(int unsentOutcomes, int unsentAsides) throws ProtocolException {
        check("groups open", groups, Limits.GROUPS);
        check("requests outstanding", requests + unsentOutcomes, Limits.REQUESTS);
        check("messages that it has not read", unsentAsides, Limits.UNREAD_MESSAGES);
        check("members, counts and keys in its open groups and requests", tableEntries, Limits.TABLE_ENTRIES);
    }

    private static void check(String what, long count, long limit) throws ProtocolException {
        if (count > limit) {
            throw new ProtocolException("a rank may have at most " + limit + " " + what);
        }
    }
}
