package dev.bluejay.server.order;

import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.Answer;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Question;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.collective.Audit;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the first block of a job whose two ends disagree on its size, and rejects the job with that cause. It halves the
 * blocks in question with each round of audits, so no message grows with the group.
 */
final class Inquiry {
    private final Mailbox mailbox;
    private final JobId job;
    private final List<Report> reports;
    private final List<Audit> audits = new ArrayList<>();
    private long first;
    private long end;

    /** Asks the first question. */
    Inquiry(Mailbox mailbox, List<Report> reports) {
        this.mailbox = mailbox;
        this.reports = reports;
        job = reports.getFirst().job();
        long members = reports.stream().mapToLong(Report::localMembers).sum();
        end = members * members;
        tellAll(new Question(job, first, middle()));
    }

    /** Returns whether the job has been rejected. */
    boolean onAnswer(Answer answer) {
        audits.add(answer.audit());
        if (audits.size() < reports.size()) {
            return false;
        }
        Audit lowerHalf = audits.stream().reduce(Audit::plus).orElseThrow();
        audits.clear();
        if (end - first == 1) {
            tellAll(new Rejection(job, lowerHalf.describe()));
            return true;
        }
        if (lowerHalf.balance() != 0) {
            end = middle();
        } else {
            first = middle();
        }
        tellAll(new Question(job, first, middle()));
        return false;
    }

    private long middle() {
        return first + (end - first + 1) / 2;
    }

    private void tellAll(ControlMessage message) {
        reports.forEach(report -> mailbox.send(report.server(), message));
    }
}
