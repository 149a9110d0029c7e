#include "offload/request.h"

#include "base.h"
#include "counters.h"
#include "hostmpi/hostmpi.h"
#include "offload/error_code.h"

#include <stdlib.h>

#define BUCKETS 256

static struct bj_request_list sent[BUCKETS]; /* by cookie */
static struct bj_request_list ended;         /* with an outcome, but not yet finished */
static uint32_t last_cookie;
static atomic_int open_requests;

void bj_request_start(void)
{
    for (int i = 0; i < BUCKETS; i++) {
        TAILQ_INIT(&sent[i]);
    }
    TAILQ_INIT(&ended);
}

static int on_query(void *context, MPI_Status *status)
{
    (void)status;
    const struct bj_request *request = context;
    if (request->error_code != MPI_SUCCESS) {
        bj_error_say_if_fatal(bj_mpi.comm_world, &request->fault);
    }
    return request->error_code;
}

static int on_free(void *request)
{
    free(request);
    return MPI_SUCCESS;
}

/* A collective cannot be cancelled. */
static int on_cancel(void *request, int complete)
{
    (void)request, (void)complete;
    return MPI_ERR_REQUEST;
}

struct bj_request *bj_request_create(const struct bj_call *call, int rank, int members)
{
    struct bj_request *request = bj_allocate(1, sizeof *request);
    open_requests++;
    request->error_code =
        bj_call_lay_out(call, rank, members, &request->send.layout, &request->receive.layout, &request->fault);
    if (request->error_code != MPI_SUCCESS) {
        request->audience = BJ_AUDIENCE_NOBODY;
        return request;
    }
    if (bj_buffer_prepare_send(&request->send, &request->fault)) {
        bj_buffer_prepare_receive(&request->receive, &request->fault);
    }
    request->audience = call->request == NULL ? BJ_AUDIENCE_CALLER : BJ_AUDIENCE_MPI;
    if (call->request != NULL) {
        bj_mpi.Grequest_start(on_query, on_free, on_cancel, request, &request->handle);
        *call->request = request->handle;
    }
    return request;
}

static void end(struct bj_request *request, const struct bj_fault *fault)
{
    TAILQ_REMOVE(&sent[request->cookie % BUCKETS], request, link);
    TAILQ_INSERT_TAIL(&ended, request, link);
    if (fault != NULL) {
        request->fault = *fault;
    }
}

static bool on_outcome(uint32_t cookie, const struct bj_fault *fault, int lanes)
{
    struct bj_request *request = TAILQ_FIRST(&sent[cookie % BUCKETS]);
    while (request != NULL && request->cookie != cookie) {
        request = TAILQ_NEXT(request, link);
    }
    if (request != NULL && ++request->notices == lanes) {
        end(request, fault);
    }
    return request != NULL;
}

static void on_loss(const struct bj_fault *fault)
{
    for (int i = 0; i < BUCKETS; i++) {
        while (!TAILQ_EMPTY(&sent[i])) {
            end(TAILQ_FIRST(&sent[i]), fault);
        }
    }
}

const struct bj_session_listener bj_request_listener = {.on_outcome = on_outcome, .on_loss = on_loss};

void bj_request_send(struct bj_request *request, uint64_t group)
{
    request->cookie = ++last_cookie;
    TAILQ_INSERT_TAIL(&sent[request->cookie % BUCKETS], request, link);
    if (bj_session_loss() != NULL) {
        end(request, bj_session_loss());
    } else if (request->fault.kind != BJ_FAULT_NONE) {
        bj_wire_bad_request(bj_session_send, request->cookie, group, &request->fault);
    } else {
        bj_wire_request(bj_session_send, request->cookie, group, &request->send.wire, &request->receive.wire);
    }
}

bool bj_request_any_open(void)
{
    return open_requests > 0;
}

static void finish(struct bj_request *request)
{
    if (request->fault.kind != BJ_FAULT_NONE || !bj_buffer_deliver(&request->receive, &request->fault)) {
        request->error_code = bj_error_code(&request->fault);
        bj_tally_failure();
    }
    bj_buffer_free(&request->send);
    bj_buffer_free(&request->receive);
    open_requests--;
    switch (request->audience) {
    case BJ_AUDIENCE_MPI:
        bj_mpi.Grequest_complete(request->handle);
        break;
    case BJ_AUDIENCE_CALLER:
        request->finished = true;
        break;
    case BJ_AUDIENCE_NOBODY:
        free(request);
        break;
    }
}

int bj_request_poll(void)
{
    /* Whoever holds the lock may be pinning gigabytes, and the program's other messages should not wait for that. */
    if (!bj_try_lock()) {
        return 0;
    }
    bj_cache_sweep();
    bj_session_poll();
    struct bj_request *request = TAILQ_FIRST(&ended);
    TAILQ_INIT(&ended);
    bj_unlock();
    int count = 0;
    for (; request != NULL; count++) {
        struct bj_request *next = TAILQ_NEXT(request, link);
        finish(request);
        request = next;
    }
    return count;
}
