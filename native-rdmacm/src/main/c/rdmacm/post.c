#include "post.h"

#include "completion.h"
#include "failure.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define CREDIT_BATCH (RECEIVE_DEPTH / 4)

static bool is_metered(const struct rdmacm_lane *lane)
{
    return lane->peer.magic != 0;
}

static bool submit(struct rdmacm_lane *lane, struct ibv_send_wr *work)
{
    struct ibv_send_wr *refused = NULL;
    int code = ibv_post_send(lane->id->qp, work, &refused);
    if (code != 0) {
        bj_rdmacm_on_refused_work(lane, code);
    }
    return code == 0;
}

bool bj_rdmacm_owes_credits(const struct rdmacm_lane *lane)
{
    return !lane->credit_in_flight && lane->receives_delivered - lane->receives_credited >= CREDIT_BATCH;
}

static void post_credits(struct rdmacm_lane *lane)
{
    lane->memory->credits_out = (uint8_t)lane->receives_reposted;
    struct ibv_sge count = own_memory(lane, &lane->memory->credits_out, sizeof lane->memory->credits_out);
    struct ibv_send_wr work = {
        .wr_id = WORK_CREDIT,
        .sg_list = &count,
        .num_sge = 1,
        .opcode = IBV_WR_RDMA_WRITE,
        .send_flags = IBV_SEND_SIGNALED,
        .wr.rdma = {.remote_addr = lane->peer.credit_address, .rkey = lane->peer.credit_key},
    };
    lane->credit_in_flight = submit(lane, &work);
}

void bj_rdmacm_replenish(struct rdmacm_lane *lane)
{
    if (lane->receives_reposted != lane->receives_delivered) {
        int code =
            bj_rdmacm_post_receives(lane, lane->receives_reposted, lane->receives_delivered - lane->receives_reposted);
        if (code != 0) {
            bj_rdmacm_on_refused_work(lane, code);
            return;
        }
        lane->receives_reposted = lane->receives_delivered;
    }
    if (bj_rdmacm_owes_credits(lane)) {
        lane->receives_credited = lane->receives_reposted;
        if (is_metered(lane)) {
            post_credits(lane);
        }
    }
}

/* An empty transfer takes no receive and touches no memory, so a classic client, which gives no key, never sees it. */
void bj_rdmacm_post_probe(struct rdmacm_lane *lane)
{
    struct ibv_send_wr work = {
        .wr_id = WORK_PROBE,
        .opcode = lane->base.read_only && lane->base.accepted ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE,
        .send_flags = IBV_SEND_SIGNALED,
        .wr.rdma = {.remote_addr = lane->peer.credit_address, .rkey = lane->peer.credit_key},
    };
    lane->probe_in_flight = submit(lane, &work);
}

static bool may_send(struct rdmacm_lane *lane)
{
    uint8_t uncredited = lane->messages_posted - atomic_load_explicit(&lane->memory->credits_in, memory_order_acquire);
    if (is_metered(lane) && uncredited >= lane->peer.receive_depth) {
        return false;
    }
    if (lane->messages_posted - lane->messages_completed == lane->buffer_count) {
        bj_rdmacm_reap(lane); /* a host may send many times between polls */
    }
    return lane->messages_posted - lane->messages_completed < lane->buffer_count && !lane->base.broken;
}

static int submit_message(struct rdmacm_lane *lane, struct ibv_send_wr *work)
{
    work->wr_id = WORK_MESSAGE;
    work->send_flags |= IBV_SEND_SIGNALED;
    if (!submit(lane, work)) {
        return -EAGAIN;
    }
    lane->messages_posted++;
    return 0;
}

int bj_rdmacm_send(struct bj_lane *base, const void *message, uint32_t bytes)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    if (!may_send(lane)) {
        return -EAGAIN;
    }
    bool fits_inline = bytes <= lane->inline_bytes;
    if (!fits_inline) {
        message = memcpy(lane->memory->buffers[lane->messages_posted % lane->buffer_count].send, message, bytes);
    }
    struct ibv_sge source = own_memory(lane, message, bytes);
    struct ibv_send_wr work = {
        .sg_list = &source, .num_sge = 1, .opcode = IBV_WR_SEND, .send_flags = fits_inline ? IBV_SEND_INLINE : 0};
    return submit_message(lane, &work);
}

int bj_rdmacm_notify(struct bj_lane *base, uint32_t immediate)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    if (!may_send(lane)) {
        return -EAGAIN;
    }
    struct ibv_send_wr work = {
        .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
        /* Without the fence it could overtake a read, and the peer would reuse memory that is still being read. */
        .send_flags = lane->transfer_entries > 0 ? IBV_SEND_FENCE : 0,
        /* The classic client reads this field as it stands, with no ntohl. */
        .imm_data = htole32(immediate),
        /* An empty write needs no valid key, but gets one where there is one. */
        .wr.rdma = {.remote_addr = lane->peer.credit_address, .rkey = lane->peer.credit_key},
    };
    return submit_message(lane, &work);
}

/* Appends a copy of `model` for each work request that the transfer needs, and returns the chain's new length. */
static uint32_t append_transfer(struct rdmacm_lane *lane, uint32_t length, const struct ibv_send_wr *model,
                                uint32_t local_key, const struct bj_transfer *transfer)
{
    for (uint64_t offset = 0; offset < transfer->bytes; offset += lane->max_work_bytes, length++) {
        struct ibv_send_wr *work = &lane->owner->chain[length];
        *work = *model;
        work->next = work + 1;
        work->wr.rdma.remote_addr = transfer->remote_address + offset;
        work->sg_list = &lane->owner->elements[length];
        *work->sg_list = (struct ibv_sge){.addr = transfer->local_address + offset,
                                          .length = MIN(transfer->bytes - offset, lane->max_work_bytes),
                                          .lkey = local_key};
    }
    return length;
}

/* Breaks the lane over what the device would not notice. */
static bool is_postable(struct rdmacm_lane *lane, enum bj_direction direction, uint64_t remote_key)
{
    if (remote_key > UINT32_MAX) {
        bj_lane_break(&lane->base,
                      "remote access error at %s: the key %#" PRIx64 " is wrong, as RDMA keys have 32 bits",
                      lane->peer_address.text, remote_key);
    } else if (direction == BJ_READ && lane->read_depth == 0) {
        bj_lane_break(&lane->base, "%s allows no RDMA reads: it must connect with responder_resources above 0",
                      lane->peer_address.text);
    } else {
        return true;
    }
    bj_rdmacm_shut(lane);
    return false;
}

int bj_rdmacm_post(struct bj_lane *base, enum bj_direction direction, const struct bj_registration *local,
                   uint64_t remote_key, const struct bj_transfer *transfers, int count)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    if (!is_postable(lane, direction, remote_key)) {
        return count; /* as for any wrong key, the loss comes in place of the completion */
    }
    uint32_t local_key = ((const struct rdmacm_registration *)local)->pinned->lkey;
    struct ibv_send_wr model = {.wr_id = direction == BJ_READ ? WORK_READ : WORK_WRITE,
                                .num_sge = 1,
                                .opcode = direction == BJ_READ ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE,
                                .wr.rdma.rkey = (uint32_t)remote_key};
    uint32_t room = lane->transfer_depth - lane->transfer_entries;
    uint32_t length = 0;
    int taken = 0;
    for (; taken < count && transfers[taken].bytes <= (uint64_t)(room - length) * lane->max_work_bytes; taken++) {
        length = append_transfer(lane, length, &model, local_key, &transfers[taken]);
    }
    if (length > 0) {
        struct ibv_send_wr *last = &lane->owner->chain[length - 1];
        last->next = NULL;
        last->send_flags = IBV_SEND_SIGNALED;
        last->wr_id |= (uint64_t)length << WORK_KIND_BITS;
        lane->transfer_entries += length;
        submit(lane, lane->owner->chain);
    }
    return taken;
}
