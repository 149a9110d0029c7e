package dev.bluejay.server.route.staged;

import dev.bluejay.server.cluster.ControlMessage.Confirmed;
import dev.bluejay.server.cluster.ControlMessage.Delivered;
import dev.bluejay.server.cluster.ControlMessage.ToStagedRoute;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.route.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The last round of a recoverable job, which holds back its success until every member has its data.
 *
 * <p>After its last turn, each server tells the group's first whether all its writes have arrived. If all say so, that
 * one confirms the job to all. Otherwise a member has left in mid-job, and its departure fails the job everywhere.
 */
final class Confirmations {
    private final SizeClass sizeClass;
    private final Mailbox mailbox;

    /** By ticket, oldest first. */
    private final Map<Long, Job> unconfirmed = new LinkedHashMap<>();

    /** By ticket. Every server reports once, also on a job that has failed, so none stays for good. */
    private final Map<Long, List<Delivered>> deliveries = new HashMap<>();

    private boolean stopped;

    Confirmations(SizeClass sizeClass, Mailbox mailbox) {
        this.sizeClass = sizeClass;
        this.mailbox = mailbox;
    }

    /** This server has taken its last turn in the job. */
    void request(Job job, long ticket) {
        if (stopped) {
            return;
        }
        boolean whole = !job.hasLostARank();
        if (whole) {
            unconfirmed.put(ticket, job);
        }
        List<Integer> servers = job.placement().servers();
        mailbox.send(
                servers.getFirst(),
                new Delivered(job.id(), sizeClass, ticket, mailbox.server(), servers.size(), whole));
    }

    void onMessage(ToStagedRoute message) {
        if (stopped || message.sizeClass() != sizeClass) {
            return;
        }
        switch (message) {
            case Delivered delivered -> onDelivered(delivered);
            case Confirmed confirmed -> {
                Job job = unconfirmed.remove(confirmed.ticket());
                if (job != null) {
                    job.succeed();
                }
            }
        }
    }

    /** Gives up the jobs of a rank that has gone. */
    List<Job> takeJobsOf(int rank) {
        List<Job> jobs = unconfirmed.values().stream()
                .filter(job -> job.placement().hasMember(rank))
                .toList();
        unconfirmed.values().removeIf(job -> job.placement().hasMember(rank));
        return jobs;
    }

    /** Oldest first. */
    Collection<Job> unconfirmed() {
        return unconfirmed.values();
    }

    /** All sessions are ending, so nobody is left to succeed. */
    void stop() {
        stopped = true;
        unconfirmed.clear();
        deliveries.clear();
    }

    private void onDelivered(Delivered last) {
        List<Delivered> all = deliveries.computeIfAbsent(last.ticket(), _ -> new ArrayList<>());
        all.add(last);
        if (all.size() < last.servers()) {
            return;
        }
        deliveries.remove(last.ticket());
        if (all.stream().allMatch(Delivered::whole)) {
            Confirmed confirmed = new Confirmed(last.job(), sizeClass, last.ticket());
            all.forEach(each -> mailbox.send(each.server(), confirmed));
        }
    }
}
