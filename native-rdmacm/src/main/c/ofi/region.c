#include "region.h"

#include "failure.h"
#include "post.h"
#include "progress.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define IN_USE_PAUSE_NS 50000

/* A software provider registers any range, and then crashes on it. Linux before 5.14 cannot check, and passes all. */
static bool is_accessible(char *address, size_t bytes, enum bj_access access)
{
    int advice = access == BJ_ACCESS_REMOTE_READ ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
    size_t lead = (uintptr_t)address % (size_t)sysconf(_SC_PAGESIZE);
    return madvise(address - lead, lead + bytes, advice) == 0 || madvise(address - lead, 0, advice) != 0;
}

int bj_ofi_register(struct bj_rail *base, void *address, size_t bytes, enum bj_access access,
                    struct bj_registration *registration, struct bj_error *error)
{
    static const uint64_t rights[] = {[BJ_ACCESS_LOCAL] = FI_READ | FI_WRITE,
                                      [BJ_ACCESS_REMOTE_READ] = FI_REMOTE_READ,
                                      [BJ_ACCESS_REMOTE_WRITE] = FI_REMOTE_WRITE};
    struct ofi_rail *rail = (struct ofi_rail *)base;
    /* The check would bring all of a server's staging into being, most of which no chunk reaches. */
    if (!bj_ofi_is_hardware(rail->info) && access != BJ_ACCESS_LOCAL && !is_accessible(address, bytes, access)) {
        return bj_fail(error, EFAULT, "cannot register %zu bytes at %p: not all of them are mapped and %s", bytes,
                       address, access == BJ_ACCESS_REMOTE_READ ? "readable" : "writable");
    }
    return bj_ofi_pin(rail, rail->domain, address, bytes, rights[access], (struct ofi_registration *)registration,
                      error);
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
        bj_ofi_wake_thread(lane->owner);
    }
    if (bj_ofi_has_ended(lane)) {
        bj_ofi_on_failure(lane, "the peer is gone");
    }
    return lane->endpoint != NULL && bj_ofi_is_announced(lane, region->base.key);
}

/* The release may be on its way, so a peer gets until the deadline. Our own transfers were the caller's to await. */
static bool try_end_use(struct ofi_lane *lane, const struct ofi_registration *region, int64_t deadline_ns)
{
    bool in_use = lane->base.accepted ? has_operation_on(lane, region) : peer_may_touch(lane, region);
    if (in_use && !lane->base.accepted && bj_now_ns() < deadline_ns) {
        return false;
    }
    if (in_use) {
        bj_ofi_shut(lane, "access error: memory was deregistered during a transfer with %s", lane->peer_address.text);
    }
    return true;
}

/* Returns once no lane uses the region, whose handle has been closed if it is remote. */
static void await_unused(struct ofi_rail *rail, const struct ofi_registration *region)
{
    struct bj_transport *transport = rail->base.transport;
    int64_t deadline_ns = bj_now_ns() + transport->peer_timeout_ns;
    for (struct bj_lane *lane = TAILQ_FIRST(&transport->lanes); lane != NULL;) {
        bj_ofi_lock(rail);
        bool unused = lane->rail != &rail->base || try_end_use((struct ofi_lane *)lane, region, deadline_ns);
        bj_ofi_unlock(rail);
        if (unused) {
            lane = TAILQ_NEXT(lane, link);
        } else {
            nanosleep(&(struct timespec){.tv_nsec = IN_USE_PAUSE_NS}, NULL);
        }
    }
}

void bj_ofi_deregister(struct bj_rail *base, struct bj_registration *registration)
{
    struct ofi_rail *rail = (struct ofi_rail *)base;
    if (bj_ofi_is_inherited(rail)) {
        return;
    }
    struct ofi_registration *region = (struct ofi_registration *)registration;
    /* A peer must lose the key before we wait for it to leave, whereas our own operations need the handle. */
    if (region->remote) {
        bj_ofi_unpin(region);
    }
    await_unused(rail, region);
    bj_ofi_unpin(region);
}
