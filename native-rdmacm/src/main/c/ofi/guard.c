/*
 * A software provider checks a key once, when a transfer starts, and goes on copying after the region is closed. It
 * does not say which transfers are under way, so the server does: it announces a key before it uses it, and releases
 * all keys with each notice and whenever it falls idle. Both ends keep the same set. The signals travel in the upper
 * half of the remote data, and use up no receive.
 */
#include "lane.h"

#define VACATE_PAUSE_NS 50000

/* Keys that share a tag only make a deregistration wait for the other's transfers. */
static uint32_t tag_of(uint64_t key)
{
    return (uint32_t)(key ^ key >> 32);
}

static bool is_touched(const struct ofi_lane *lane, uint32_t tag)
{
    for (uint32_t i = 0; i < lane->touched_count; i++) {
        if (lane->touched[i] == tag) {
            return true;
        }
    }
    return false;
}

void bj_ofi_announce(struct ofi_lane *lane, uint64_t key)
{
    if (bj_ofi_is_hardware(lane->owner->info) || is_touched(lane, tag_of(key))) {
        return;
    }
    if (lane->touched_count == GUARDED_KEYS) {
        bj_ofi_queue_signal(lane, SIGNAL_RELEASE, 0);
    }
    lane->touched[lane->touched_count++] = tag_of(key);
    bj_ofi_queue_signal(lane, SIGNAL_TOUCH, tag_of(key));
}

void bj_ofi_on_touch(struct ofi_lane *lane, uint32_t tag)
{
    if (lane->is_server || lane->touched_count == GUARDED_KEYS) {
        bj_ofi_shut(lane, "%s announced transfers that it may not make", lane->peer_address.text);
    } else {
        lane->touched[lane->touched_count++] = tag;
    }
}

static bool has_operation_on(const struct ofi_lane *lane, const struct ofi_registration *region)
{
    for (uint32_t i = lane->retired; i != lane->queued; i++) {
        if (lane->queue[i % QUEUE_DEPTH].local == region) {
            return true;
        }
    }
    return false;
}

static bool peer_may_touch(struct ofi_lane *lane, const struct ofi_registration *region)
{
    if (!region->remote || bj_ofi_is_hardware(lane->owner->info)) {
        return false;
    }
    /* An announcement may still lie in the completion queue. */
    if (!bj_ofi_serve(lane)) {
        bj_ofi_kick(lane->owner);
    }
    if (bj_ofi_has_ended(lane)) {
        bj_ofi_on_failure(lane, "the peer is gone");
    }
    return lane->endpoint != NULL && is_touched(lane, tag_of(region->base.key));
}

/* The release may be on its way, so a peer gets until the deadline. Our own transfers were the caller's to await. */
static bool try_vacate(struct ofi_lane *lane, const struct ofi_registration *region, int64_t deadline_ns)
{
    bool in_use = lane->is_server ? has_operation_on(lane, region) : peer_may_touch(lane, region);
    if (in_use && !lane->is_server && bj_now_ns() < deadline_ns) {
        return false;
    }
    if (in_use) {
        bj_ofi_shut(lane, "access error: memory was deregistered during a transfer with %s", lane->peer_address.text);
    }
    return true;
}

void bj_ofi_vacate(struct ofi_rail *rail, const struct ofi_registration *region)
{
    struct bj_transport *transport = rail->base.transport;
    int64_t deadline_ns = bj_now_ns() + transport->peer_timeout_ns;
    for (struct bj_lane *lane = TAILQ_FIRST(&transport->lanes); lane != NULL;) {
        bj_ofi_lock(rail);
        bool vacated = lane->rail != &rail->base || try_vacate((struct ofi_lane *)lane, region, deadline_ns);
        bj_ofi_unlock(rail);
        if (vacated) {
            lane = TAILQ_NEXT(lane, link);
        } else {
            nanosleep(&(struct timespec){.tv_nsec = VACATE_PAUSE_NS}, NULL);
        }
    }
}
