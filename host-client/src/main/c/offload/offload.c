/*
 * One alltoall on the host, in the order in which things happen. Inside the program's call we decide, describe the
 * buffers and post to the session. Inside a later wait or test, a poll finds that the request has ended, and completes
 * it.
 */
#include "offload/offload.h"

#include "base.h"
#include "memory/watch.h"
#include "offload/buffer.h"
#include "offload/error_code.h"
#include "offload/route.h"

#include <sched.h>
#include <stdlib.h>

/* The server may need this core. But a single MPI_Test in the middle of work should not give the core away. */
#define IDLE_POLLS_PER_YIELD 8

/* Who waits for a request, and so who frees it. */
enum waiter {
    WAITER_PROGRAM,       /* through `handle`, in MPI's wait and test calls */
    WAITER_BLOCKING_CALL, /* on `complete` */
    WAITER_NONE,          /* the arguments are refused at once, and the request only tells the other members */
};

/* This rank's part of one offloaded alltoall. */
struct request {
    struct bj_session_request session; /* first, so that the session's pointer to it is one to the whole */
    struct bj_buffer send;
    struct bj_buffer receive;
    const char *reason_to_stage; /* or NULL */
    enum waiter waiter;
    MPI_Request handle;
    atomic_bool complete;
    int error_code;
};

static enum bj_decision eligibility = BJ_NOT_STARTED; /* BJ_OFFLOADED, or why no call can be */
static struct bj_policy policy;
static atomic_int open_requests;

static enum bj_decision decide(const struct bj_call *call, struct bj_group **group)
{
    if (eligibility != BJ_OFFLOADED) {
        return eligibility;
    }
    if (bj_comm_is_null(call->comm)) {
        return BJ_NULL_COMMUNICATOR;
    }
    *group = bj_group_of(call->comm);
    if ((*group)->eligibility != BJ_OFFLOADED) {
        return (*group)->eligibility;
    }
    struct bj_call_shape shape = {
        .blocking = call->request == NULL,
        .even = call->form == BJ_FORM_EVEN,
        .block_bytes = call->form == BJ_FORM_EVEN ? bj_call_block_bytes(call) : 0,
        .ranks = (*group)->members,
        .servers = (*group)->servers,
    };
    return bj_policy_decide(&policy, &shape);
}

/*
 * Finds the call's blocks, pins or packs them, and chooses a route. Returns an error class for arguments that MPI
 * refuses. After any failure the request carries a fault to all members, in place of its buffers.
 */
static int describe_buffers(struct request *request, const struct bj_call *call, struct bj_group *group)
{
    struct bj_fault *fault = &request->session.fault;
    int error_class =
        bj_call_lay_out(call, group->rank, group->members, &request->send.layout, &request->receive.layout, fault);
    if (error_class == MPI_SUCCESS && bj_buffer_prepare_send(&request->send, fault) &&
        bj_buffer_prepare_receive(&request->receive, fault)) {
        request->reason_to_stage =
            bj_route_choose(call, group, &request->send, &request->receive, &request->session.route);
    }
    request->session.send = &request->send.wire;
    request->session.receive = &request->receive.wire;
    return error_class;
}

/* Waits for no other rank. From here on another thread's poll may complete the request. */
static void post(struct request *request, struct bj_group *group)
{
    open_requests++;
    bj_group_ensure_naming(group);
    bool copies_own_block = request->session.route.direct;
    bj_lock();
    if (group->open || !bj_session_is_open()) {
        bj_session_post(&request->session, group->id);
    } else {
        TAILQ_INSERT_TAIL(&group->queued, &request->session, link);
    }
    /* The servers are at work meanwhile, and the lock keeps the request from ending. */
    if (copies_own_block) {
        bj_route_copy_own_block(group->rank, &request->send.wire, &request->receive.wire);
    }
    bj_unlock();
}

static int result_of(const struct request *request, MPI_Comm comm)
{
    if (request->error_code != MPI_SUCCESS) {
        bj_error_log_if_fatal(comm, &request->session.fault);
    }
    return request->error_code;
}

/* A wait or test call gives the error to the handler of MPI_COMM_WORLD. */
static int on_query(void *request, MPI_Status *status)
{
    *status = (MPI_Status){.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG};
    return result_of(request, bj_mpi.comm_world);
}

static int await(struct request *request, MPI_Comm comm)
{
    while (!request->complete) {
        bj_hostmpi_progress();
    }
    int status = result_of(request, comm);
    free(request);
    return status;
}

bool bj_offload_try_alltoall(const struct bj_call *call, int *status)
{
    struct bj_group *group = NULL;
    enum bj_decision decision = decide(call, &group);
    bj_counters_add_call(decision);
    if (decision != BJ_OFFLOADED || group == NULL) {
        return false;
    }
    struct request *request = bj_allocate(1, sizeof *request);
    *status = describe_buffers(request, call, group);
    if (*status != MPI_SUCCESS) {
        /* Bad arguments are not left for MPI to refuse: built without its checks, it would start the call alone. */
        request->waiter = WAITER_NONE;
        bj_error_log_if_fatal(call->comm, &request->session.fault);
        post(request, group);
    } else if (call->request != NULL) {
        request->waiter = WAITER_PROGRAM;
        *call->request = request->handle = bj_hostmpi_start_request(on_query, request);
        post(request, group);
    } else {
        request->waiter = WAITER_BLOCKING_CALL;
        post(request, group);
        *status = await(request, call->comm);
    }
    bj_group_free_deferred();
    if (*status != MPI_SUCCESS) {
        bj_mpi.Comm_call_errhandler(call->comm, *status);
    }
    return true;
}

static void count_route(const struct request *request)
{
    if (request->session.route.direct) {
        bj_counters_add_direct();
    } else {
        bj_counters_add_staged(request->reason_to_stage != NULL ? request->reason_to_stage
                                                                : request->session.fault.cause);
    }
}

static void complete(struct request *request)
{
    struct bj_fault *fault = &request->session.fault;
    if (fault->kind != BJ_FAULT_NONE || !bj_buffer_deliver(&request->receive, fault)) {
        request->error_code = bj_error_code(fault);
        bj_counters_add_failure();
    } else {
        count_route(request);
    }
    bj_buffer_free(&request->send);
    bj_buffer_free(&request->receive);
    open_requests--;
    switch (request->waiter) {
    case WAITER_PROGRAM:
        bj_hostmpi_complete_request(request->handle);
        break;
    case WAITER_BLOCKING_CALL:
        request->complete = true;
        break;
    case WAITER_NONE:
        free(request);
        break;
    }
}

static int complete_ended_requests(void)
{
    /* Whoever holds the lock may be pinning gigabytes, and the program's other messages should not wait for that. */
    if (!bj_try_lock()) {
        return 0;
    }
    bj_cache_drop_stale();
    struct bj_session_request *ended = bj_session_poll();
    bj_unlock();
    int count = 0;
    for (; ended != NULL; count++) {
        struct bj_session_request *next = TAILQ_NEXT(ended, link);
        complete((struct request *)ended);
        ended = next;
    }
    return count;
}

int bj_offload_poll(void)
{
    /* Keeps out other threads, and this one when the MPI calls of a poll run the poll again. */
    static atomic_flag polling = ATOMIC_FLAG_INIT;
    static _Thread_local unsigned idle_polls;
    if (!bj_offload_is_busy() && !bj_watch_any_tripped()) {
        return 0;
    }
    int work = 0;
    if (!atomic_flag_test_and_set_explicit(&polling, memory_order_acquire)) {
        work = bj_group_poll();
        work += complete_ended_requests();
        atomic_flag_clear_explicit(&polling, memory_order_release);
    }
    if (work > 0) {
        idle_polls = 0;
    } else if (++idle_polls % IDLE_POLLS_PER_YIELD == 0) {
        sched_yield();
    }
    return work;
}

bool bj_offload_is_busy(void)
{
    return open_requests > 0 || bj_group_any_naming();
}

bool bj_offload_is_active(void)
{
    return eligibility == BJ_OFFLOADED;
}

void bj_offload_enable(const struct bj_policy *agreed)
{
    policy = *agreed;
    eligibility = BJ_OFFLOADED;
}

void bj_offload_disable(enum bj_decision reason)
{
    eligibility = reason;
}
