/*
 * Notices a peer that is out of reach. The device does that for a lane with work under way, by running out of retries.
 * A quiet lane gets a probe, which the peer's device answers alone: so a stopped process is as alive as a running one.
 */
#include "lane.h"

#include <sys/param.h>

/* A probe leaves within two sweeps, and the device gives up 3.8 s later: under 5 s for a peer that died unannounced. */
#define LONGEST_SWEEP_PERIOD_NS (500 * BJ_NS_PER_MS)
#define LONGEST_ACK_TIMEOUT 17

/* Each try takes this, doubled as often as the ACK time-out says. */
#define ACK_TIMEOUT_UNIT_NS INT64_C(4096)

/* Of the peer time-out: two until the probe leaves, one until its deadline is seen, and one for late wake-ups. */
#define SWEEPS_OF_SLACK 4

static int64_t sweep_period_ns(const struct rdmacm_rail *rail)
{
    return MIN(LONGEST_SWEEP_PERIOD_NS, rail->base.transport->peer_timeout_ns / 2 / SWEEPS_OF_SLACK);
}

uint8_t bj_rdmacm_ack_timeout(const struct rdmacm_rail *rail)
{
    uint8_t exponent = LONGEST_ACK_TIMEOUT;
    /* 0 would mean for ever. */
    while (exponent > 1 &&
           (RETRY_COUNT + 1) * (ACK_TIMEOUT_UNIT_NS << exponent) > rail->base.transport->peer_timeout_ns) {
        exponent--;
    }
    return exponent;
}

/* A probe would wait behind a long transfer, or behind a message for which a classic client has posted no receive. */
static bool is_quiet(const struct rdmacm_lane *lane)
{
    return !lane->heard && lane->transfer_entries == 0 && lane->messages_posted == lane->messages_completed;
}

/*
 * This process may be stopped, or make no call, for hours at any point. So the deadline starts after the probe has been
 * posted, and is compared with a time from before the answer was looked for.
 */
static void watch(struct rdmacm_lane *lane, int64_t now_ns)
{
    bj_rdmacm_reap(lane);
    if (lane->base.broken) {
        return;
    }
    if (lane->probe_in_flight && now_ns >= lane->deadline_ns) {
        bj_rdmacm_on_silence(lane);
    } else if (!lane->probe_in_flight && is_quiet(lane)) {
        bj_rdmacm_post_probe(lane);
        lane->deadline_ns =
            bj_now_ns() + lane->base.rail->transport->peer_timeout_ns - SWEEPS_OF_SLACK * sweep_period_ns(lane->owner);
    }
    lane->heard = false;
}

static void drop_stale_handshakes(struct rdmacm_rail *rail, int64_t now_ns)
{
    for (struct rdmacm_lane *lane = LIST_FIRST(&rail->accepting), *next; lane != NULL; lane = next) {
        next = LIST_NEXT(lane, accepting_link);
        if (now_ns >= lane->deadline_ns) {
            bj_rdmacm_close_lane(&lane->base);
        }
    }
}

/* All lanes at once, so that their answers wake an idle process once. */
void bj_rdmacm_sweep(struct rdmacm_rail *rail, int64_t now_ns)
{
    if (now_ns < rail->sweep_due_ns) {
        return;
    }
    rail->sweep_due_ns = now_ns + sweep_period_ns(rail);
    drop_stale_handshakes(rail, now_ns);
    for (struct bj_lane *lane = TAILQ_FIRST(&rail->base.transport->lanes); lane != NULL;
         lane = TAILQ_NEXT(lane, link)) {
        if (lane->rail == &rail->base) {
            watch((struct rdmacm_lane *)lane, now_ns);
        }
    }
}
