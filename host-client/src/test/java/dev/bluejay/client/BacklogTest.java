package dev.bluejay.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.HostMessage.Repeat;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private final Backlog backlog = new Backlog(2);

    @Test
    void holdsRequestsPastTheWindowInTheirOrder() {
        assertThat(new boolean[] {post(1, 7), post(2, 7), post(3, 7)}).containsExactly(true, true, false);
        assertThat(backlog.admitNext()).isNull();

        backlog.onEnded(7);

        assertThat(post(4, 7)).isFalse();
        assertThat(backlog.admitNext()).isEqualTo(new Repeat(3, 7));
        assertThat(backlog.admitNext()).isNull();
    }

    @Test
    void letsEachGroupHaveOneThoughAnotherFillsTheWindow() {
        assertThat(new boolean[] {post(1, 7), post(2, 7), post(3, 7), post(4, 8), post(5, 8)})
                .containsExactly(true, true, false, true, false);

        backlog.onEnded(8);

        assertThat(backlog.admitNext()).isEqualTo(new Repeat(5, 8));
        assertThat(backlog.admitNext()).isNull();
    }

    private boolean post(int cookie, long group) {
        return backlog.tryAdmit(group, new Repeat(cookie, group));
    }
}
