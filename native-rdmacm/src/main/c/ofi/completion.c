#include "completion.h"

#include "failure.h"

#define REAP_BATCH 64

static void on_notice(struct ofi_lane *lane, struct ofi_notice notice)
{
    if (lane->arrived - lane->reposted == lane->buffer_count) {
        bj_ofi_shut(lane, "%s sent more than it had credits for", lane->peer_address.text);
    } else {
        lane->notices[lane->arrived++ % RECEIVE_DEPTH] = notice;
    }
}

static void on_announcement(struct ofi_lane *lane, uint32_t tag)
{
    if (lane->base.accepted || lane->announced_count == ANNOUNCED_KEYS) {
        bj_ofi_shut(lane, "%s announced transfers that it may not make", lane->peer_address.text);
    } else {
        lane->announced[lane->announced_count++] = tag;
    }
}

static void on_signal(struct ofi_lane *lane, const struct fi_cq_data_entry *completion)
{
    bool hardware = bj_ofi_is_hardware(lane->owner->info);
    uint64_t signal = hardware ? SIGNAL_IMMEDIATE : completion->data >> 32;
    if (signal == SIGNAL_ANNOUNCE) {
        on_announcement(lane, (uint32_t)completion->data);
        return;
    }
    if (!lane->base.accepted) {
        lane->announced_count = 0;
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
}
