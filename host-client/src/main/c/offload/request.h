#ifndef BJ_REQUEST_H
#define BJ_REQUEST_H

#include "offload/buffer.h"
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

/* This rank's part of one offloaded alltoall. */
struct bj_request {
    struct bj_session_request session; /* first, so that the session's pointer to it is one to the whole */
    struct bj_buffer send;
    struct bj_buffer receive;
    const char *reason_to_stage; /* or NULL */
    bool is_held;                /* it came when the backlog had no room */
    enum bj_waiter waiter;
    MPI_Request handle;
    atomic_bool complete;
    int error_code;

    /* These are fallback.c's. */
    struct bj_entry entry; /* its ledger is NULL unless the host's MPI may redo the call */
    int member;
    bool redone;
    struct bj_redo redo;
    char *copy;        /* of the blocks to send, for a call in place that has no packed ones */
    uint64_t *offsets; /* of each block in either copy */
};

#endif
