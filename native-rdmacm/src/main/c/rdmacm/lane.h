/* A lane's state, and its queues and buffers from their creation to their release. */
#ifndef BJ_RDMACM_LANE_H
#define BJ_RDMACM_LANE_H

#include "address.h"
#include "async_event.h"
#include "rail.h"

#define READY_DEPTH (RECEIVE_DEPTH + SEND_QUEUE_DEPTH)

/* On 7, Soft-RoCE retries for ever. */
#define RETRY_COUNT 6
#define RNR_RETRY_WITHOUT_LIMIT 7

/* A work request's wr_id holds its kind, and above that the length of the chain that it ends. */
enum work_kind {
    WORK_RECEIVE,
    WORK_MESSAGE,
    WORK_CREDIT,
    WORK_PROBE,
    WORK_READ,
    WORK_WRITE,
};
#define WORK_KIND_BITS 8

/* All of a lane that the device touches. */
struct lane_memory {
    /* Counts of reposted receives, modulo 256. A single byte cannot be read half-written, and has no byte order. */
    uint8_t credits_out;
    _Atomic uint8_t credits_in; /* the peer writes it, through a region that holds nothing else */
    struct {
        char receive[BJ_MESSAGE_BYTES];
        char send[BJ_MESSAGE_BYTES];
    } buffers[];
};

/* The private data of connect and accept, little-endian. */
struct greeting {
    uint64_t magic;
    uint64_t credit_address;
    uint32_t credit_key;
    uint32_t receive_depth;
};

/* A completion that has left the completion queue and waits for a poll. */
struct ready_event {
    enum bj_event_kind kind;
    uint32_t value; /* for BJ_EVENT_COMPLETED, the send queue entries that it frees */
};

enum lane_state {
    LANE_CONNECTING,
    LANE_ACCEPTING,
    LANE_OPEN,
    LANE_SHUT, /* the queue pair is in the error state, and the peer has been told */
};

struct rdmacm_lane {
    struct bj_lane base;
    struct rdmacm_rail *owner;
    enum lane_state state;
    struct rdma_cm_id *id;
    struct ibv_cq *completions;
    struct lane_memory *memory;
    struct ibv_mr *memory_region;
    struct ibv_mr *credit_region;
    struct bj_async_subscriber async;
    struct bj_address_text peer_address;

    uint32_t buffer_count; /* of each kind, in `memory` */
    uint32_t inline_bytes;
    uint32_t max_work_bytes; /* the most that one work request moves */
    uint32_t transfer_depth;
    uint8_t read_depth;
    struct greeting peer; /* in this machine's byte order; all zero on an unmetered lane */

    /* Running counts, which wrap around. Buffers are used in turn, so a count also names the next buffer. */
    uint32_t messages_posted;
    uint32_t messages_completed;
    uint32_t receives_delivered;
    uint32_t receives_reposted;
    uint32_t receives_credited;

    uint32_t transfer_entries; /* in use, until their BJ_EVENT_COMPLETED is delivered */
    bool credit_in_flight;
    bool armed;

    bool heard; /* some work has completed since the last sweep */
    bool probe_in_flight;
    int64_t deadline_ns; /* of the probe in flight */

    struct ready_event ready[READY_DEPTH];
    uint32_t ready_first;
    uint32_t ready_count;
};

/* Makes a lane, with its receives posted, on an id that is bound to the rail's device. It then owns the id. */
int bj_rdmacm_create_lane(struct rdmacm_rail *rail, struct rdma_cm_id *id, bool read_only, struct rdmacm_lane **lane,
                          struct bj_error *error);
/* Posts `count` receives from buffer number `first` on. Returns 0 or an errno. */
int bj_rdmacm_post_receives(struct rdmacm_lane *lane, uint32_t first, uint32_t count);
struct greeting bj_rdmacm_greeting(const struct rdmacm_lane *lane);
bool bj_rdmacm_asks_for_read_only(const struct rdma_conn_param *request);
void bj_rdmacm_on_greeting(struct rdmacm_lane *lane, const struct rdma_conn_param *parameters);
void bj_rdmacm_on_established(struct rdmacm_lane *lane);
/* Stops the queue pair and tells the peer. Does nothing unless the lane is open. */
void bj_rdmacm_shut(struct rdmacm_lane *lane);
void bj_rdmacm_close_lane(struct bj_lane *lane);

static inline struct ibv_sge own_memory(const struct rdmacm_lane *lane, const void *address, uint32_t bytes)
{
    return (struct ibv_sge){.addr = (uintptr_t)address, .length = bytes, .lkey = lane->memory_region->lkey};
}

#endif
