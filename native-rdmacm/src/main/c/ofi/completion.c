/* Turns completions into events. The caller's polls reap accepted lanes, and the rail's thread reaps the others. */
#include "lane.h"

#define REAP_BATCH 64

ssize_t bj_ofi_post_receive(struct ofi_lane *lane, void *buffer)
{
    return fi_recv(lane->endpoint, buffer, BJ_MESSAGE_BYTES, fi_mr_desc(lane->memory_region.handle), 0, buffer);
}

static void on_notice(struct ofi_lane *lane, struct ofi_notice notice)
{
    if (lane->arrived - lane->reposted == RECEIVE_DEPTH) {
        bj_ofi_shut(lane, "%s sent more than it had credits for", lane->peer_address.text);
    } else {
        lane->notices[lane->arrived++ % RECEIVE_DEPTH] = notice;
    }
}

static void on_signal(struct ofi_lane *lane, const struct fi_cq_data_entry *completion)
{
    bool hardware = bj_ofi_is_hardware(lane->owner->info);
    uint64_t signal = hardware ? SIGNAL_IMMEDIATE : completion->data >> 32;
    if (signal == SIGNAL_TOUCH) {
        bj_ofi_on_touch(lane, (uint32_t)completion->data);
        return;
    }
    if (!lane->is_server) {
        lane->touched_count = 0;
    }
    if (signal == SIGNAL_IMMEDIATE) {
        on_notice(lane, (struct ofi_notice){.kind = BJ_EVENT_IMMEDIATE,
                                            .value = (uint32_t)completion->data,
                                            .buffer = hardware ? completion->op_context : NULL});
    }
}

/* A write may complete before an earlier read, but posts must end in order. */
static void on_operation_done(struct ofi_lane *lane, struct ofi_operation *last)
{
    for (uint32_t i = 0; i < last->chain; i++) {
        lane->queue[(last - lane->queue + QUEUE_DEPTH - i) % QUEUE_DEPTH].done = true;
    }
    lane->open_reads -= last->kind == OPERATION_READ && last->chain > 0;
    lane->credit_in_flight &= last->kind != OPERATION_CREDIT;
    while (lane->retired != lane->submitted && lane->queue[lane->retired % QUEUE_DEPTH].done) {
        const struct ofi_operation *oldest = &lane->queue[lane->retired++ % QUEUE_DEPTH];
        if (oldest->chain > 0 && (oldest->kind == OPERATION_READ || oldest->kind == OPERATION_WRITE)) {
            lane->open_posts--;
            lane->ended_posts++;
        }
    }
}

static void on_completion(struct ofi_lane *lane, const struct fi_cq_data_entry *completion)
{
    if ((uintptr_t)completion->op_context - (uintptr_t)lane->queue < sizeof lane->queue) {
        on_operation_done(lane, completion->op_context);
    } else if (completion->flags & FI_REMOTE_WRITE) {
        if (completion->flags & FI_REMOTE_CQ_DATA) {
            on_signal(lane, completion);
        }
    } else if (completion->flags & FI_RECV) {
        on_notice(lane, (struct ofi_notice){
                            .kind = BJ_EVENT_MESSAGE, .value = completion->len, .buffer = completion->op_context});
    }
}

static void on_error(struct ofi_lane *lane, ssize_t status)
{
    struct fi_cq_err_entry entry = {0};
    if (status != -FI_EAVAIL || fi_cq_readerr(lane->completions, &entry, 0) != 1) {
        entry.err = (int)-status;
    }
    char detail[BJ_NAME_BYTES] = "";
    bool has_detail = entry.prov_errno != 0 && bj_ofi_is_hardware(lane->owner->info);
    bj_ofi_on_failure(
        lane, has_detail ? fi_cq_strerror(lane->completions, entry.prov_errno, entry.err_data, detail, sizeof detail)
                         : bj_libfabric.strerror(entry.err));
}

void bj_ofi_reap(struct ofi_lane *lane)
{
    struct fi_cq_data_entry batch[REAP_BATCH];
    for (ssize_t count = REAP_BATCH; count == REAP_BATCH && lane->endpoint != NULL;) {
        count = fi_cq_read(lane->completions, batch, REAP_BATCH);
        for (ssize_t i = 0; i < count && lane->endpoint != NULL; i++) {
            on_completion(lane, &batch[i]);
        }
        if (count < 0 && count != -FI_EAGAIN) {
            on_error(lane, count);
        }
    }
    bj_ofi_flush(lane);
}

bool bj_ofi_try_wait(struct ofi_lane *lane)
{
    return lane->endpoint == NULL ||
           (!lane->refused && fi_trywait(lane->owner->fabric, &(struct fid *){&lane->completions->fid}, 1) == 0);
}

/* Takes back the buffers that the last poll gave out. */
static void replenish(struct ofi_lane *lane)
{
    for (; lane->endpoint != NULL && lane->reposted != lane->delivered; lane->reposted++) {
        void *buffer = lane->notices[lane->reposted % RECEIVE_DEPTH].buffer;
        ssize_t status = buffer == NULL ? 0 : bj_ofi_post_receive(lane, buffer);
        if (status == -FI_EAGAIN) {
            return;
        }
        if (status != 0) {
            bj_ofi_on_failure(lane, bj_libfabric.strerror((int)-status));
        }
    }
}

static int deliver(struct ofi_lane *lane, struct bj_event *events, int capacity)
{
    int count = 0;
    for (; count < capacity && lane->ended_posts > 0; lane->ended_posts--) {
        events[count++] = (struct bj_event){.lane = &lane->base, .kind = BJ_EVENT_COMPLETED};
    }
    while (count < capacity && lane->delivered != lane->arrived) {
        const struct ofi_notice *notice = &lane->notices[lane->delivered++ % RECEIVE_DEPTH];
        events[count++] = (struct bj_event){.lane = &lane->base,
                                            .kind = notice->kind,
                                            .value = notice->value,
                                            .data = notice->kind == BJ_EVENT_MESSAGE ? notice->buffer : NULL};
    }
    return count;
}

int bj_ofi_poll_lane(struct bj_lane *base, struct bj_event *events, int capacity)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    if (!lane->is_server && !atomic_load(&lane->has_news)) {
        return 0;
    }
    bj_ofi_lock(lane->owner);
    replenish(lane);
    if (lane->is_server) {
        bj_ofi_reap(lane);
    } else {
        bj_ofi_flush(lane);
        if (lane->refused) {
            bj_ofi_kick(lane->owner);
        }
    }
    int count = deliver(lane, events, capacity);
    if (count == 0 && bj_ofi_has_ended(lane)) {
        bj_ofi_break(lane);
    }
    atomic_store(&lane->has_news, lane->reposted != lane->arrived || lane->deadline_ns != 0);
    bj_ofi_unlock(lane->owner);
    return count;
}

bool bj_ofi_has_event(const struct ofi_lane *lane)
{
    return lane->ended_posts > 0 || lane->delivered != lane->arrived || bj_ofi_has_ended(lane);
}

bool bj_ofi_arm_lane(struct bj_lane *base)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    bj_ofi_lock(lane->owner);
    bool may_sleep =
        !bj_ofi_has_event(lane) && !bj_ofi_owes_credits(lane) && (!lane->is_server || bj_ofi_try_wait(lane));
    lane->armed = may_sleep;
    bj_ofi_unlock(lane->owner);
    return may_sleep;
}
