package dev.bluejay.protocol;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.bluejay.protocol.ControlMessage.Departure;
import dev.bluejay.protocol.ControlMessage.JobId;
import dev.bluejay.protocol.ControlMessage.Loss;
import dev.bluejay.protocol.ControlMessage.Rejection;
import dev.bluejay.protocol.ControlMessage.Report;
import dev.bluejay.protocol.ControlMessage.Stop;
import dev.bluejay.protocol.ControlMessage.Ticket;
import dev.bluejay.protocol.ControlMessage.Withdrawal;
import dev.bluejay.protocol.wire.ControlWire;

/** Encodes what servers say to each other. They trust one another, so a bad message is a broken invariant. */
public final class ControlCodec {
    private ControlCodec() {}

    public static byte[] encode(ControlMessage message) {
        ControlWire.ControlMessage.Builder wire = ControlWire.ControlMessage.newBuilder();
        switch (message) {
            case Report report -> wire.setReport(toWire(report));
            case Withdrawal withdrawal -> wire.setWithdrawal(toWire(withdrawal.job()));
            case Loss loss -> wire.setLoss(toWire(loss.departure()));
            case Ticket ticket -> wire.setTicket(toWire(ticket));
            case Rejection rejection ->
                wire.setRejection(ControlWire.Rejection.newBuilder()
                        .setJob(toWire(rejection.job()))
                        .setFault(rejection.fault().toWire()));
            case Departure departure -> wire.setDeparture(toWire(departure));
            case Stop _ -> wire.setStop(ControlWire.Stop.getDefaultInstance());
        }
        return wire.build().toByteArray();
    }

    public static ControlMessage decode(byte[] bytes) {
        ControlWire.ControlMessage wire;
        try {
            wire = ControlWire.ControlMessage.parseFrom(bytes);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("another server sent a malformed message", e);
        }
        return switch (wire.getBodyCase()) {
            case REPORT -> fromWire(wire.getReport());
            case WITHDRAWAL -> new Withdrawal(fromWire(wire.getWithdrawal()));
            case LOSS -> new Loss(fromWire(wire.getLoss()));
            case TICKET -> fromWire(wire.getTicket());
            case REJECTION ->
                new Rejection(
                        fromWire(wire.getRejection().getJob()),
                        Fault.fromWire(wire.getRejection().getFault()));
            case DEPARTURE -> fromWire(wire.getDeparture());
            case STOP -> new Stop();
            case BODY_NOT_SET -> throw new IllegalStateException("another server sent a message of an unknown kind");
        };
    }

    private static ControlWire.JobId.Builder toWire(JobId job) {
        return ControlWire.JobId.newBuilder().setGroup(job.group()).setSequence(job.sequence());
    }

    private static JobId fromWire(ControlWire.JobId job) {
        return new JobId(job.getGroup(), job.getSequence());
    }

    private static ControlWire.Report.Builder toWire(Report report) {
        ControlWire.Report.Builder wire = ControlWire.Report.newBuilder()
                .setJob(toWire(report.job()))
                .setServer(report.server())
                .setServers(report.servers())
                .setMembersDigest(report.membersDigest())
                .setLocalMembers(report.localMembers())
                .setAreaBytes(report.areaBytes())
                .setSizes(toWire(report.sizes()));
        Fault fault = report.fault();
        return fault == null ? wire : wire.setFault(fault.toWire());
    }

    private static Report fromWire(ControlWire.Report report) {
        return new Report(
                fromWire(report.getJob()),
                report.getServer(),
                report.getServers(),
                report.getMembersDigest(),
                report.getLocalMembers(),
                report.getAreaBytes(),
                fromWire(report.getSizes()),
                report.hasFault() ? Fault.fromWire(report.getFault()) : null);
    }

    private static ControlWire.Sizes.Builder toWire(Sizes sizes) {
        return ControlWire.Sizes.newBuilder()
                .setEven(sizes.even())
                .setSmallestBytes(sizes.smallestBytes())
                .setSmallestRank(sizes.smallestRank())
                .setLargestBytes(sizes.largestBytes())
                .setLargestRank(sizes.largestRank())
                .setBalance(sizes.balance());
    }

    private static Sizes fromWire(ControlWire.Sizes sizes) {
        return new Sizes(
                sizes.getEven(),
                sizes.getSmallestBytes(),
                sizes.getSmallestRank(),
                sizes.getLargestBytes(),
                sizes.getLargestRank(),
                sizes.getBalance());
    }

    private static ControlWire.Ticket.Builder toWire(Ticket ticket) {
        return ControlWire.Ticket.newBuilder()
                .setJob(toWire(ticket.job()))
                .setNumber(ticket.number())
                .setEven(ticket.even())
                .setLargestBytes(ticket.largestBytes())
                .setSliceBytes(ticket.sliceBytes())
                .setWindowPeers(ticket.windowPeers());
    }

    private static Ticket fromWire(ControlWire.Ticket ticket) {
        return new Ticket(
                fromWire(ticket.getJob()),
                ticket.getNumber(),
                ticket.getEven(),
                ticket.getLargestBytes(),
                ticket.getSliceBytes(),
                ticket.getWindowPeers());
    }

    private static ControlWire.Departure.Builder toWire(Departure departure) {
        return ControlWire.Departure.newBuilder()
                .setRank(departure.rank())
                .setRanks(departure.ranks())
                .setCause(departure.cause());
    }

    private static Departure fromWire(ControlWire.Departure departure) {
        return new Departure(departure.getRank(), departure.getRanks(), departure.getCause());
    }
}
