#include "completion.h"

#include "failure.h"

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
