/* This rank's part of one offloaded call, and how that is made ready for the servers. */
#ifndef BJ_REQUEST_H
#define BJ_REQUEST_H

#include "offload/buffer.h"
#include "offload/call.h"
#include "offload/group.h"
#include "recovery/ledger.h"
#include "recovery/redo.h"
#include "session/session.h"

#include <stdatomic.h>

/* Who waits for a request, and so who frees it. */
enum bj_waiter {
    BJ_WAITER_PROGRAM,       /* through `handle`, in MPI's wait and test calls */
    BJ_WAITER_BLOCKING_CALL, /* on `complete` */
    BJ_WAITER_NONE,          /* the arguments are refused at once, and the request only tells the other members */
};

struct bj_request {
    struct bj_session_request session; /* first, so that the session's pointer to it is one to the whole */
    struct bj_buffer send;
    struct bj_buffer receive;
    int member;
    int members;
    bool leaves_own_block;       /* it has none to receive, or has that in place */
    const char *reason_to_stage; /* or NULL */
    bool is_held;                /* it came when the backlog had no room */
    enum bj_waiter waiter;
    MPI_Request handle;
    atomic_bool complete;
    int error_code;

    /* These are fallback.c's. */
    struct bj_entry entry; /* its ledger is NULL unless the host's MPI may redo the call */
    bool redone;
    struct bj_redo redo;
    char *copy;        /* of the blocks to send, for a call in place that has no packed ones */
    uint64_t *offsets; /* of each block in either copy */
};

/*
 * Finds the call's blocks, pins or packs them, and chooses a route. Returns an error class for arguments that MPI
 * refuses. After any failure the request carries a fault to all members, in place of its buffers. One that the backlog
 * will hold is pinned later, when its group may have gone, and so is staged.
 */
int bj_request_describe(struct bj_request *request, const struct bj_call *call, struct bj_group *group);

/* Does the rest of that for a request that was held. */
void bj_request_pin_held(struct bj_request *request);

/* Before the post: whether the servers leave the rank's own block to bj_route_copy_own_block. */
bool bj_request_copies_own_block(const struct bj_request *request);

#endif
