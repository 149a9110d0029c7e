#include "liveness.h"

#include "completion.h"
#include "failure.h"
#include "post.h"

#include <sys/param.h>

/* A probe leaves within two sweeps, and the device gives up 3.8 s later: under 5 s for a peer that died unannounced. */
#define LONGEST_SWEEP_PERIOD_NS (500 * BJ_NS_PER_MS)

/* Of the peer time-out: two until the probe leaves, one until its deadline is seen, and one for late wake-ups. */
#define SWEEPS_OF_SLACK 4

static int64_t sweep_period_ns(const struct rdmacm_rail *rail)
{
    return MIN(LONGEST_SWEEP_PERIOD_NS, rail->base.transport->peer_timeout_ns / 2 / SWEEPS_OF_SLACK);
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
static void check_lane(struct rdmacm_lane *lane, int64_t now_ns)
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

/* All lanes at once, so that their answers wake an idle process once. */
void bj_rdmacm_sweep(struct rdmacm_rail *rail, int64_t now_ns)
{
    if (now_ns < rail->sweep_due_ns) {
        return;
    }
    rail->sweep_due_ns = now_ns + sweep_period_ns(rail);
    for (struct bj_lane *lane = TAILQ_FIRST(&rail->base.transport->lanes); lane != NULL;
         lane = TAILQ_NEXT(lane, link)) {
        if (lane->rail == &rail->base) {
            check_lane((struct rdmacm_lane *)lane, now_ns);
        }
    }
}
