package dev.bluejay.server.collective;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.Request;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final List<Member> MEMBERS = List.of(new Member(7, 4), new Member(2, 1), new Member(5, 4));

    @Test
    void numbersPeersByServerAndLocalsByMember() {
        Placement placement = new Placement(MEMBERS, 4);
        assertThat(placement.servers()).containsExactly(1, 4);
        assertThat(placement.self()).isEqualTo(1);
        assertThat(placement.membersOf(1)).containsExactly(0, 2);
        assertThat(placement.rankOf(1)).isEqualTo(5);
        assertThat(placement.localOf(7)).isZero();
        assertThat(placement.localOf(2)).isEqualTo(-1);
    }

    @Test
    void digestsTheMembersTheirOrderAndTheirServers() {
        long digest = new Placement(MEMBERS, 4).digest();
        List<Member> moved = List.of(new Member(7, 4), new Member(2, 1), new Member(5, 1));
        assertThat(new Placement(MEMBERS, 1).digest()).isEqualTo(digest);
        assertThat(new Placement(MEMBERS.reversed(), 4).digest()).isNotEqualTo(digest);
        assertThat(new Placement(moved, 4).digest()).isNotEqualTo(digest);
    }

    @Test
    void findsCountsThatDisagreeThoughTheirSumsAgree() {
        long[][] counts = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
        long[][] transposed = {{1, 4, 7}, {2, 5, 8}, {3, 6, 9}};
        long[][] swapped = {{1, 7, 4}, {2, 5, 8}, {3, 6, 9}};
        assertThat(balance(counts, transposed)).isZero();
        assertThat(balance(counts, counts)).isNotZero();
        assertThat(balance(counts, swapped)).isNotZero();
    }

    private static long balance(long[][] sent, long[][] received) {
        long balance = 0;
        for (int member = 0; member < MEMBERS.size(); member++) {
            Placement placement = new Placement(MEMBERS, MEMBERS.get(member).server());
            Request request = new Request(0, 0, buffer(sent[member]), buffer(received[member]));
            balance += placement
                    .sizesOf(placement.localOf(MEMBERS.get(member).rank()), request)
                    .balance();
        }
        return balance;
    }

    private static HostBuffer buffer(long[] counts) {
        return new HostBuffer(0, 30, 0, Datatype.BYTE, new Blocks.Uneven(counts, new long[] {0, 10, 20}));
    }
}
