package dev.bluejay.cluster.ranks;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.wire.Wire;
import dev.bluejay.transport.Access;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One process that plays many hosts of two servers, and sends what no client library would. After each case, two
 * bystanders must still be served.
 */
public final class BadHosts {
    private static final String SECRET = System.getenv("BLUEJAY_SECRET");
    private static final int RANKS = 100;
    private static final int BLOCK_BYTES = 100_000;

    private int nextRank;

    public static void main(String[] args) throws Exception {
        BadHosts hosts = new BadHosts();
        Pair bystanders = hosts.new Pair();
        for (String name : args) {
            BadHosts.class.getDeclaredMethod(name).invoke(hosts);
            bystanders.exchange();
            System.out.println("passed " + name);
        }
    }

    void garbage() {
        Check.contains(new RawHost(0).say(new byte[] {-1, -1, -1}).hear(), "malformed");
    }

    void wrongSecret() {
        Check.contains(
                new RawHost(1)
                        .say(new Hello(Limits.VERSION, "guess", 99, RANKS))
                        .hear(),
                "BLUEJAY_SECRET");
    }

    void wrongVersion() {
        Check.contains(new RawHost(0).say(new Hello(2, SECRET, 99, RANKS)).hear(), "protocol version 2");
    }

    void requestBeforeGreeting() {
        Check.contains(
                new RawHost(0).say(new OpenGroup(1, List.of(new Member(0, 0)))).hear(), "must begin with a greeting");
    }

    void rankTaken() {
        Check.contains(
                new RawHost(0).say(new Hello(Limits.VERSION, SECRET, 0, RANKS)).hear(), "rank 0 is taken");
    }

    void rankTakenOnAnotherServer() {
        Check.contains(
                new RawHost(1).say(new Hello(Limits.VERSION, SECRET, 0, RANKS)).hear(), "rank 0 is taken, on server 0");
    }

    void laneForASessionThatLacksNone() {
        Check.contains(new RawHost(0).say(new Join(SECRET, 0, 0)).hear(), "no session here that lacks a lane");
        Check.contains(new RawHost(0).say(new Join("guess", 0, 0)).hear(), "BLUEJAY_SECRET");
    }

    void tooManyKeys() {
        Pair pair = new Pair();
        HostBuffer send = pair.bad.send;
        Keys keys = new Keys(List.of(1L, 2L), 0);
        pair.bad.postWith(
                new HostBuffer(send.address(), send.lengthBytes(), keys, send.datatype(), send.blocks()),
                pair.bad.receive);
        pair.failsBoth("has 2 keys for 1 pieces on 1 rails");
    }

    void anothersGroup() {
        Pair pair = new Pair();
        Request request = pair.bad.request();
        Check.contains(
                pair.bad
                        .host
                        .say(new Request(1, 0, request.send(), request.receive()))
                        .hear(),
                "group 0 is not open to");
        Check.contains(pair.good.post().hear(), "was refused");
    }

    void unknownDatatype() throws Exception {
        Pair pair = new Pair();
        Wire.HostMessage.Builder message =
                Wire.HostMessage.parseFrom(
                        HostEncoder.encode(pair.bad.request()).getFirst())
                        .toBuilder();
        message.getRequestBuilder().getSendBuilder().setDatatypeValue(99);
        pair.bad.host.say(message.build().toByteArray());
        pair.failsBoth("unknown datatype 99");
    }

    void overflowingCount() {
        Pair pair = new Pair();
        pair.bad.postWith(withCount(pair.bad.send, Long.MAX_VALUE), pair.bad.receive);
        pair.failsBoth("overflows");
    }

    void blocksPastTheBuffer() {
        Pair pair = new Pair();
        pair.bad.postWith(pair.bad.send, withCount(pair.bad.receive, BLOCK_BYTES + 1));
        pair.failsBoth("its blocks need");
    }

    void wrongKey() {
        Pair pair = new Pair();
        HostBuffer send = pair.bad.send;
        pair.bad.postWith(
                new HostBuffer(
                        send.address(),
                        send.lengthBytes(),
                        send.keys().table().getFirst() ^ 0x55,
                        send.datatype(),
                        send.blocks()),
                pair.bad.receive);
        String heard = pair.good.post().hear();
        Check.contains(heard, "rank " + pair.bad.rank + " was lost");
        Check.contains(heard, "key");
        Check.contains(pair.bad.host.hear(), "key");
    }

    /** The bad host's data could be read, so its peer gets all that it asked for, unless it hears of the loss first. */
    void bufferPastItsRegion() {
        Pair pair = new Pair();
        HostBuffer receive = pair.bad.receive;
        pair.bad.postWith(
                pair.bad.send,
                new HostBuffer(
                        receive.address() + 1,
                        receive.lengthBytes(),
                        receive.keys(),
                        receive.datatype(),
                        receive.blocks()));
        String heard = pair.good.post().hear();
        if (!heard.contains("rank " + pair.bad.rank + " was lost")) {
            pair.good.verify(heard);
        }
        Check.contains(pair.bad.host.hear(), "region");
        Check.that(
                pair.bad.memory.asSlice(4 * BLOCK_BYTES).mismatch(Arena.ofAuto().allocate(8)) < 0,
                "nothing was written past the region");
    }

    private static HostBuffer withCount(HostBuffer buffer, long count) {
        return new HostBuffer(
                buffer.address(), buffer.lengthBytes(), buffer.keys(), buffer.datatype(), new Blocks.Even(count));
    }

    /** A group of two new ranks, one on each server. */
    private final class Pair {
        final int group = nextRank;
        final Party good = new Party(group, 0);
        final Party bad = new Party(group, 1);

        Pair() {
            nextRank += 2;
        }

        void exchange() {
            good.post();
            bad.post();
            good.verify();
            bad.verify();
        }

        void failsBoth(String cause) {
            Check.contains(good.post().hear(), cause);
            Check.contains(bad.host.hear(), cause);
            exchange();
        }
    }

    private static final class Party {
        final MemorySegment memory = Arena.global().allocate(4 * BLOCK_BYTES + 8);
        final int group;
        final int member;
        final int rank;
        final RawHost host;
        final HostBuffer send;
        final HostBuffer receive;

        Party(int group, int member) {
            this.group = group;
            this.member = member;
            rank = group + member;
            host = new RawHost(member);
            Check.contains(
                    host.say(new Hello(Limits.VERSION, SECRET, rank, RANKS)).hear(), "Welcome");
            host.say(new OpenGroup(group, List.of(new Member(group, 0), new Member(group + 1, 1))));
            send = host.register(memory.asSlice(0, 2 * BLOCK_BYTES), Access.REMOTE_READ, BLOCK_BYTES);
            receive = host.register(memory.asSlice(2 * BLOCK_BYTES, 2 * BLOCK_BYTES), Access.REMOTE_WRITE, BLOCK_BYTES);
            new Pattern(group, member, 0).fill(block(0));
            new Pattern(group, member, 1).fill(block(1));
        }

        Request request() {
            return new Request(7, group, send, receive);
        }

        RawHost post() {
            memory.asSlice(2 * BLOCK_BYTES).fill((byte) 0);
            return host.say(request());
        }

        void postWith(HostBuffer otherSend, HostBuffer otherReceive) {
            host.say(new Request(7, group, otherSend, otherReceive));
        }

        void verify() {
            verify(host.hear());
        }

        void verify(String heard) {
            Check.contains(heard, "Immediate 7");
            Check.that(
                    new Pattern(group, 0, member).matches(block(2)) && new Pattern(group, 1, member).matches(block(3)),
                    "the data is right");
        }

        private MemorySegment block(int index) {
            return memory.asSlice((long) index * BLOCK_BYTES, BLOCK_BYTES);
        }
    }
}
