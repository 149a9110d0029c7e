/*
 * This rank's part of one offloaded alltoall. A request is created, perhaps waits for its group's name, is sent, gets
 * its outcome from the session, and is finished by the next poll.
 */
#ifndef BJ_REQUEST_H
#define BJ_REQUEST_H

#include "offload/buffer.h"
#include "session/session.h"

#include <stdatomic.h>

/* Who learns the outcome, and so who frees the request. */
enum bj_audience {
    BJ_AUDIENCE_MPI,    /* a generalized request, which the program waits for or tests */
    BJ_AUDIENCE_CALLER, /* a blocking call, which watches `finished` */
    BJ_AUDIENCE_NOBODY, /* the arguments are refused at once, and the request only tells the other members */
};

struct bj_request {
    enum bj_audience audience;
    MPI_Request handle;
    uint32_t cookie;
    int notices; /* how many lanes have brought its outcome */
    struct bj_buffer send;
    struct bj_buffer receive;
    atomic_bool finished;
    int error_code;
    TAILQ_ENTRY(bj_request) link; /* in the one list that it is in at each stage */
    struct bj_fault fault;
};

TAILQ_HEAD(bj_request_list, bj_request);

extern const struct bj_session_listener bj_request_listener;

void bj_request_start(void);

/* Pins or packs the call's buffers. If that fails, the request carries the fault to all members instead. */
struct bj_request *bj_request_create(const struct bj_call *call, int rank, int members);

/* Needs the library's lock. Afterwards only a caller that is the audience may touch the request. */
void bj_request_send(struct bj_request *request, uint64_t group);

/* Whether any request is unfinished. Needs no lock. */
bool bj_request_any_open(void);

/* Finishes the requests that have an outcome, and returns how many. One thread at a time, without the lock. */
int bj_request_poll(void);

#endif
