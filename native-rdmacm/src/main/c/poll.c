/*
 * Fair polling of a transport's lanes, and sleeping until one has an event. A read-only lane that falls quiet rests, so
 * the cost of a poll follows the lanes that are in use, and not the size of the cluster.
 */
#include "provider.h"

#include <poll.h>
#include <sys/param.h>

#define CONTROL_PERIOD_NS BJ_NS_PER_MS
/* A returned credit wakes nobody, so whoever waits for one must look again. */
#define CREDIT_WAIT_NS BJ_NS_PER_MS

/* Needs room for at least one event. */
static int poll_lane(struct bj_lane *lane, struct bj_event *events, int capacity)
{
    if (lane->lost) {
        return 0;
    }
    if (!lane->reported) {
        lane->reported = true;
        events[0] = (struct bj_event){.lane = lane, .kind = BJ_EVENT_ACCEPTED};
        return 1;
    }
    int count = lane->rail->transport->provider->poll_lane(lane, events, capacity);
    for (int i = 0; i < count; i++) {
        lane->open_posts -= events[i].kind == BJ_EVENT_COMPLETED;
        lane->active = true;
    }
    if (count == 0 && lane->broken) {
        lane->lost = true;
        events[count++] = (struct bj_event){.lane = lane, .kind = BJ_EVENT_LOST, .data = lane->cause.text};
    }
    return count;
}

/* Moves the lanes before `next` to the back, so that a busy lane cannot keep the others from their turn. */
static void resume_at(struct bj_transport *transport, struct bj_lane *next)
{
    while (TAILQ_FIRST(&transport->polled) != next) {
        struct bj_lane *served = TAILQ_FIRST(&transport->polled);
        TAILQ_REMOVE(&transport->polled, served, polled_link);
        TAILQ_INSERT_TAIL(&transport->polled, served, polled_link);
    }
}

static bool may_rest(const struct bj_lane *lane)
{
    return lane->read_only && !lane->active && lane->open_posts == 0 && lane->reported && !lane->broken;
}

static void rest_quiet_lanes(struct bj_transport *transport)
{
    for (struct bj_lane *lane = TAILQ_FIRST(&transport->polled), *next = NULL; lane != NULL; lane = next) {
        next = TAILQ_NEXT(lane, polled_link);
        if (may_rest(lane) && transport->provider->arm_lane(lane) && !lane->active) {
            lane->rests = true;
            TAILQ_REMOVE(&transport->polled, lane, polled_link);
        }
        lane->active = false;
    }
}

int bj_transport_poll(struct bj_transport *transport, struct bj_event *events, int capacity)
{
    int64_t now_ns = bj_now_ns();
    if (now_ns >= transport->control_due_ns) {
        transport->control_due_ns = now_ns + CONTROL_PERIOD_NS;
        rest_quiet_lanes(transport);
        for (int rail = 0; rail < transport->rail_count; rail++) {
            transport->provider->poll_control(transport->rails[rail]);
            bj_handshake_expire(transport->rails[rail], now_ns);
        }
    }
    int count = 0;
    struct bj_lane *lane = TAILQ_FIRST(&transport->polled);
    for (; lane != NULL && count < capacity; lane = TAILQ_NEXT(lane, polled_link)) {
        count += poll_lane(lane, events + count, capacity - count);
    }
    if (lane != NULL) {
        resume_at(transport, lane);
    }
    return count;
}

/* Arms every lane, and returns how long the caller may sleep. */
static int64_t arm_lanes(struct bj_transport *transport, int64_t timeout_ns)
{
    for (struct bj_lane *lane = TAILQ_FIRST(&transport->polled); lane != NULL; lane = TAILQ_NEXT(lane, polled_link)) {
        if (lane->lost) {
            continue;
        }
        if (!lane->reported || lane->broken || !transport->provider->arm_lane(lane)) {
            return 0;
        }
        if (lane->lacks_credit && timeout_ns > CREDIT_WAIT_NS) {
            timeout_ns = CREDIT_WAIT_NS;
        }
    }
    return timeout_ns;
}

void bj_transport_wait(struct bj_transport *transport, int64_t timeout_ns)
{
    int64_t sleep_ns = timeout_ns > 0 ? arm_lanes(transport, MIN(timeout_ns, BJ_LONGEST_WAIT_NS)) : 0;
    if (sleep_ns > 0) {
        struct pollfd ready[BJ_RAILS];
        for (int rail = 0; rail < transport->rail_count; rail++) {
            ready[rail] = (struct pollfd){.fd = transport->rails[rail]->epoll_fd, .events = POLLIN};
        }
        struct timespec timeout = bj_to_timespec(sleep_ns);
        ppoll(ready, transport->rail_count, &timeout, NULL);
    }
    transport->control_due_ns = 0;
}
