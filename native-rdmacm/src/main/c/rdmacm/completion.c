/* Turns completions into events. */
#include "lane.h"

#include <endian.h>
#include <errno.h>

#define REAP_BATCH 16

/* There is always room: each entry holds a receive or a send queue entry until it is delivered. */
static void make_ready(struct rdmacm_lane *lane, enum bj_event_kind kind, uint32_t value)
{
    lane->ready[(lane->ready_first + lane->ready_count++) % READY_DEPTH] = (struct ready_event){kind, value};
}

static void on_completion(struct rdmacm_lane *lane, const struct ibv_wc *completion)
{
    enum work_kind kind = completion->wr_id & ((1U << WORK_KIND_BITS) - 1);
    if (completion->status != IBV_WC_SUCCESS) {
        bj_rdmacm_on_failed_work(lane, kind, completion);
        return;
    }
    lane->heard = true;
    switch (kind) {
    case WORK_RECEIVE:
        if (completion->opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
            make_ready(lane, BJ_EVENT_IMMEDIATE, le32toh(completion->imm_data));
        } else {
            make_ready(lane, BJ_EVENT_MESSAGE, completion->byte_len);
        }
        break;
    case WORK_MESSAGE:
        lane->messages_completed++;
        break;
    case WORK_CREDIT:
        lane->credit_in_flight = false;
        break;
    case WORK_PROBE:
        lane->probe_in_flight = false;
        break;
    case WORK_READ:
    case WORK_WRITE:
        make_ready(lane, BJ_EVENT_COMPLETED, completion->wr_id >> WORK_KIND_BITS);
        break;
    }
}

void bj_rdmacm_reap(struct rdmacm_lane *lane)
{
    struct ibv_wc completions[REAP_BATCH];
    int count = 0;
    do {
        count = ibv_poll_cq(lane->completions, REAP_BATCH, completions);
        for (int i = 0; i < count; i++) {
            on_completion(lane, &completions[i]);
        }
    } while (count == REAP_BATCH);
    if (count < 0) {
        bj_rdmacm_on_refused_work(lane, EIO);
    }
}

static struct bj_event deliver(struct rdmacm_lane *lane)
{
    struct ready_event ready = lane->ready[lane->ready_first];
    lane->ready_first = (lane->ready_first + 1) % READY_DEPTH;
    lane->ready_count--;
    struct bj_event event = {.lane = &lane->base, .kind = ready.kind};
    if (ready.kind == BJ_EVENT_COMPLETED) {
        lane->transfer_entries -= ready.value;
        return event;
    }
    const char *buffer = lane->memory->receives[lane->receives_delivered++ % RECEIVE_DEPTH];
    event.data = ready.kind == BJ_EVENT_MESSAGE ? buffer : NULL;
    event.value = ready.value;
    return event;
}

int bj_rdmacm_poll_lane(struct bj_lane *base, struct bj_event *events, int capacity)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    bj_rdmacm_check_alarm(lane);
    bj_rdmacm_reap(lane);
    if (!base->broken) {
        bj_rdmacm_replenish(lane);
    }
    int count = 0;
    while (count < capacity && lane->ready_count > 0) {
        events[count++] = deliver(lane);
    }
    return count;
}

bool bj_rdmacm_arm_lane(struct bj_lane *base)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    if (!lane->armed) {
        lane->armed = ibv_req_notify_cq(lane->completions, 0) == 0;
    }
    /* What completed before the request wakes nobody. Nor does a peer that waits for the credits of the next poll. */
    bj_rdmacm_reap(lane);
    return lane->ready_count == 0 && !base->broken && !lane->alarm.raised && !bj_rdmacm_owes_credits(lane);
}
