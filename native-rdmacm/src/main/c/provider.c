#include "provider.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

/* Time for RDMA's connection manager to repeat a lost packet twice. A host that is dropped connects again. */
#define LONGEST_HANDSHAKE_NS (10 * BJ_NS_PER_SECOND)

int bj_handshake_check_room(const struct bj_rail *rail, struct bj_error *refusal)
{
    const struct bj_transport *transport = rail->transport;
    if (transport->handshakes.used >= transport->handshakes.limit) {
        return bj_fail(refusal, EBUSY,
                       "%d handshakes are unfinished, which is a server's limit; see what else connects",
                       transport->handshakes.limit);
    }
    if (transport->accepted_lanes.used + transport->handshakes.used >= transport->accepted_lanes.limit) {
        return bj_fail(refusal, EBUSY, "%d lanes are open, which is a server's limit; use fewer lanes or more servers",
                       transport->accepted_lanes.limit);
    }
    return 0;
}

void bj_handshake_begin(struct bj_rail *rail, struct bj_lane *lane)
{
    lane->rail = rail;
    lane->accepted = true;
    lane->handshake_deadline_ns = bj_now_ns() + MIN(LONGEST_HANDSHAKE_NS, rail->transport->peer_timeout_ns);
    TAILQ_INSERT_TAIL(&rail->handshakes, lane, link);
    rail->transport->handshakes.used++;
}

static void end_handshake(struct bj_lane *lane)
{
    TAILQ_REMOVE(&lane->rail->handshakes, lane, link);
    lane->rail->transport->handshakes.used--;
}

void bj_handshake_accept(struct bj_lane *lane)
{
    end_handshake(lane);
    bj_lane_adopt(lane);
    lane->rail->transport->accepted_lanes.used++;
}

void bj_handshake_drop(struct bj_lane *lane)
{
    end_handshake(lane);
    lane->rail->transport->provider->close_lane(lane);
}

void bj_handshake_expire(struct bj_rail *rail, int64_t now_ns)
{
    while (!TAILQ_EMPTY(&rail->handshakes) && TAILQ_FIRST(&rail->handshakes)->handshake_deadline_ns <= now_ns) {
        bj_handshake_drop(TAILQ_FIRST(&rail->handshakes));
    }
}

void bj_lane_adopt(struct bj_lane *lane)
{
    TAILQ_INSERT_TAIL(&lane->rail->transport->lanes, lane, link);
    TAILQ_INSERT_TAIL(&lane->rail->transport->polled, lane, polled_link);
}

void bj_lane_wake(struct bj_lane *lane)
{
    lane->active = true;
    if (lane->rests) {
        lane->rests = false;
        TAILQ_INSERT_TAIL(&lane->rail->transport->polled, lane, polled_link);
    }
}

void bj_rail_wake_lanes(struct bj_rail *rail)
{
    for (struct bj_lane *lane = TAILQ_FIRST(&rail->transport->lanes); lane != NULL; lane = TAILQ_NEXT(lane, link)) {
        if (lane->rail == rail) {
            bj_lane_wake(lane);
        }
    }
}

void bj_lane_break(struct bj_lane *lane, const char *format, ...)
{
    if (lane->broken) {
        return;
    }
    lane->broken = true;
    bj_lane_wake(lane);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lane->cause.text, sizeof lane->cause.text, format, arguments);
    va_end(arguments);
}
