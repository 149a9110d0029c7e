/* What rdmacm holds for one device. */
#ifndef BJ_RDMACM_RAIL_H
#define BJ_RDMACM_RAIL_H

#include "device.h"

/*
 * A lane's send queue has separate room for messages and notifications, for one credit write, for one probe, and for
 * transfers. Each receive and each message pins a buffer, under a limit that is often 8 MiB.
 */
#define RECEIVE_DEPTH 32
#define MESSAGE_DEPTH 32
#define CREDIT_DEPTH 1
#define PROBE_DEPTH 1
#define CONTROL_DEPTH (MESSAGE_DEPTH + CREDIT_DEPTH + PROBE_DEPTH)
#define SEND_QUEUE_DEPTH 512 /* ConnectX rounds it up to a power of two anyway */
#define TRANSFER_DEPTH (SEND_QUEUE_DEPTH - CONTROL_DEPTH)

#define READ_ONLY_QUEUE_DEPTH 64

#define LISTENERS 16

struct rdmacm_rail {
    struct bj_rail base;
    struct rdma_event_channel *events;
    struct rdma_cm_id *listeners[LISTENERS];
    int listener_count;
    struct bj_device device;
    int wake_fd; /* for the lanes' asynchronous events */
    int64_t sweep_due_ns;
    /* Where a post builds its chain: too large for the stack of a thread that we did not make. */
    struct ibv_send_wr chain[TRANSFER_DEPTH];
    struct ibv_sge elements[TRANSFER_DEPTH];
};

struct rdmacm_registration {
    struct bj_registration base;
    struct ibv_mr *pinned;
};

#endif
