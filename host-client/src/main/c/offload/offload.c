/*
 * One call on the host, in the order in which things happen. Inside the program's call we decide, describe the
 * buffers and post to the session. Inside a later wait or test, a poll finds that the request has ended, and completes
 * it.
 */
#include "offload/offload.h"

#include "base.h"
#include "memory/watch.h"
#include "offload/error_code.h"
#include "offload/fallback.h"
#include "offload/policy.h"
#include "offload/route.h"
#include "offload/stopwatch.h"

#include <sched.h>
#include <stdlib.h>

/* The server may need this core. But a single MPI_Test in the middle of work should not give the core away. */
#define IDLE_POLLS_PER_YIELD 8

/* Listening for other ranks takes two probes, and MPI may look at every peer for each. */
#define LISTEN_INTERVAL_NS (BJ_NS_PER_SECOND / 100)

static enum bj_decision eligibility = BJ_NOT_STARTED; /* BJ_OFFLOADED, or why no call can be */
static struct bj_policy policy;
static atomic_int open_requests;
static atomic_bool polled_closely;

/* Whether another rank may ask this one for help. Where `auto` learns, none does before this one's first call. */
static atomic_bool listens;

static int members_of(MPI_Comm comm)
{
    int members = 0;
    bj_mpi.Comm_size(comm, &members);
    return members;
}

static void start_profiling(struct bj_call *call)
{
    struct bj_profile_row *row = call->kept != NULL ? call->kept->row : bj_profile_find(call, members_of(call->comm));
    bj_profile_count(row, call);
    call->stopwatch = bj_stopwatch_start_for_profile(row);
}

static struct bj_choice decide(struct bj_call *call, struct bj_group **group)
{
    if (eligibility == BJ_PROFILING && !bj_comm_is_null(call->comm)) {
        start_profiling(call);
    }
    if (eligibility != BJ_OFFLOADED || bj_comm_is_null(call->comm)) {
        return (struct bj_choice){.decision = eligibility != BJ_OFFLOADED ? eligibility : BJ_NULL_COMMUNICATOR};
    }
    enum bj_decision screened = bj_policy_screen(&policy, call);
    if (screened != BJ_OFFLOADED) {
        return (struct bj_choice){.decision = screened};
    }
    *group = call->kept != NULL ? call->kept->group : bj_group_of(call->comm);
    if ((*group)->eligibility != BJ_OFFLOADED) {
        return (struct bj_choice){.decision = (*group)->eligibility};
    }
    if (!listens && policy.mode == BJ_MODE_AUTO && (*group)->servers > 1) {
        listens = true;
    }
    (*group)->calls++;
    return bj_policy_decide(&policy, call, *group);
}

/* Waits for no other rank. From here on another thread's poll may complete the request. */
static void post(struct bj_request *request, struct bj_group *group)
{
    open_requests++;
    bj_group_ensure_naming(group);
    bool copies_own_block = bj_request_copies_own_block(request);
    bj_lock();
    if (request->is_held) {
        bj_backlog_hold(&request->session);
    } else if (group->open || !bj_session_is_open()) {
        bj_session_post(&request->session, group->id);
    } else {
        TAILQ_INSERT_TAIL(&group->queued, &request->session, link);
    }
    /* The servers are at work meanwhile, and the lock keeps the request from ending. */
    if (copies_own_block) {
        bj_route_copy_own_block(group->rank, &request->send, &request->receive);
    }
    bj_unlock();
}

static int result_of(const struct bj_request *request, MPI_Comm comm)
{
    if (request->error_code != MPI_SUCCESS) {
        bj_error_log_if_fatal(comm, request->session.terms.collective, &request->session.fault);
    }
    return request->error_code;
}

/* A wait or test call gives the error to the handler of MPI_COMM_WORLD. MPICH's MPI_Testsome reads it from the status.
 */
static int on_query(void *request, MPI_Status *status)
{
    int code = result_of(request, bj_mpi.comm_world);
    *status = (MPI_Status){.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG, .MPI_ERROR = code};
    return code;
}

static int await(struct bj_request *request, MPI_Comm comm)
{
    while (!request->complete) {
        bj_hostmpi_progress();
    }
    int status = result_of(request, comm);
    free(request);
    return status;
}

/* A race of threads can only leave polls rarer than they should be, until the next call. */
static void poll_closely(bool closely)
{
    if (polled_closely != closely) {
        bj_lock();
        polled_closely = closely;
        bj_hostmpi_poll_closely(closely);
        bj_unlock();
    }
}

/* Returns NULL for a call that stays on the host. */
static struct bj_request *admit(struct bj_call *call, struct bj_group **group)
{
    struct bj_choice choice = decide(call, group);
    struct bj_request *request = NULL;
    if (choice.decision == BJ_OFFLOADED && *group != NULL) {
        request = bj_allocate(1, sizeof *request);
        if (policy.mode == BJ_MODE_AUTO && !bj_fallback_admit(request, *group, (*group)->calls - 1, choice.in_doubt)) {
            free(request);
            request = NULL;
            choice.decision = BJ_AFTER_LOSS;
        }
    }
    bj_counters_add_call(call->collective, choice.decision);
    poll_closely(request != NULL || open_requests > 0);
    return request;
}

bool bj_offload_try(struct bj_call *call, int *status)
{
    struct bj_group *group = NULL;
    struct bj_request *request = admit(call, &group);
    if (request == NULL) {
        return false;
    }
    int error_class = bj_request_describe(request, call, group);
    /* A start's communicator may have gone, so the error of its arguments is left to its wait. */
    *status = call->kept != NULL ? MPI_SUCCESS : error_class;
    if (*status != MPI_SUCCESS) {
        /* Bad arguments are not left for MPI to refuse: built without its checks, it would start the call alone. */
        request->waiter = BJ_WAITER_NONE;
        bj_error_log_if_fatal(call->comm, call->collective, &request->session.fault);
        post(request, group);
    } else if (call->request != NULL) {
        request->waiter = BJ_WAITER_PROGRAM;
        *call->request = request->handle = bj_hostmpi_start_request(on_query, request);
        post(request, group);
    } else {
        request->waiter = BJ_WAITER_BLOCKING_CALL;
        post(request, group);
        *status = await(request, call->comm);
    }
    bj_group_free_deferred();
    if (*status != MPI_SUCCESS) {
        bj_mpi.Comm_call_errhandler(call->comm, *status);
    }
    return true;
}

void bj_offload_keep(struct bj_call *call, struct bj_kept_call *kept)
{
    if (bj_offload_reads_calls()) {
        int members = members_of(call->comm);
        kept->size = bj_call_size(call, bj_comm_is_inter(call->comm) ? 0 : members);
        kept->sent_bytes = bj_call_sent_bytes(call, members);
    }
    if (eligibility == BJ_OFFLOADED) {
        kept->group = bj_group_create_child(bj_group_of(call->comm), policy.mode == BJ_MODE_ALWAYS);
    }
    if (kept->group != NULL && kept->group->eligibility == BJ_OFFLOADED) {
        kept->blocks = bj_call_lay_out(call, kept->group->rank, kept->group->members, &kept->fault);
        bj_layout_retain_types(&kept->blocks.send);
        bj_layout_retain_types(&kept->blocks.receive);
    }
    call->kept = kept;
    if (eligibility == BJ_PROFILING) {
        kept->row = bj_profile_find(call, members_of(call->comm));
    }
}

void bj_offload_drop(struct bj_kept_call *kept)
{
    bj_layout_free(&kept->blocks.send);
    bj_layout_free(&kept->blocks.receive);
    if (kept->group != NULL) {
        bj_group_free(kept->group);
    }
}

static void count_route(const struct bj_request *request)
{
    enum bluejay_collective collective = request->session.terms.collective;
    if (request->session.route.direct) {
        bj_counters_add_direct(collective);
    } else {
        bj_counters_add_staged(collective, request->reason_to_stage != NULL ? request->reason_to_stage
                                                                            : request->session.fault.cause);
    }
}

static void complete(struct bj_request *request)
{
    struct bj_fault *fault = &request->session.fault;
    if (fault->kind != BJ_FAULT_NONE || (!request->redone && !bj_buffer_deliver(&request->receive, fault))) {
        request->error_code = bj_error_code(request->session.terms.collective, fault);
        bj_counters_add_failure(request->session.terms.collective);
    } else if (!request->redone) {
        count_route(request);
    }
    bj_buffer_free(&request->send);
    bj_buffer_free(&request->receive);
    open_requests--;
    switch (request->waiter) {
    case BJ_WAITER_PROGRAM:
        bj_hostmpi_complete_request(request->handle);
        break;
    case BJ_WAITER_BLOCKING_CALL:
        request->complete = true;
        break;
    case BJ_WAITER_NONE:
        free(request);
        break;
    }
}

/* Pinning may call MPI, so the lock is given up for it. */
static void post_held_requests(struct bj_session_request *next)
{
    while (next != NULL) {
        bj_request_pin_held((struct bj_request *)next);
        bj_lock();
        bj_backlog_post(next);
        next = bj_backlog_admit_next();
        bj_unlock();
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
    for (const struct bj_session_request *each = ended; each != NULL; each = TAILQ_NEXT(each, link)) {
        bj_backlog_on_ended(each);
    }
    struct bj_session_request *held = bj_backlog_admit_next();
    bj_unlock();
    int count = 0;
    for (; ended != NULL; count++) {
        struct bj_session_request *next = TAILQ_NEXT(ended, link);
        struct bj_request *request = (struct bj_request *)ended;
        if (request->entry.ledger == NULL || !bj_fallback_keeps(request)) {
            complete(request);
        }
        ended = next;
    }
    post_held_requests(held);
    return count;
}

static int complete_kept_requests(void)
{
    int count = 0;
    for (struct bj_request *request = NULL; (request = bj_fallback_poll()) != NULL; count++) {
        complete(request);
    }
    return count;
}

static bool is_time_to_listen(void)
{
    static _Atomic int64_t due_ns;
    int64_t now_ns = bj_coarse_clock_ns();
    if (now_ns < due_ns) {
        return bj_fallback_is_busy();
    }
    due_ns = now_ns + LISTEN_INTERVAL_NS;
    return true;
}

int bj_offload_poll(void)
{
    /* Keeps out other threads, and this one when the MPI calls of a poll run the poll again. */
    static atomic_flag polling = ATOMIC_FLAG_INIT;
    static BJ_THREAD_LOCAL unsigned idle_polls;
    bool is_busy = bj_offload_is_busy();
    bool listens_now = listens && is_time_to_listen();
    if (!is_busy && !listens_now && !bj_watch_any_tripped()) {
        return 0;
    }
    int work = 0;
    if (!atomic_flag_test_and_set_explicit(&polling, memory_order_acquire)) {
        work = bj_group_poll();
        work += complete_ended_requests();
        work += listens_now ? complete_kept_requests() : 0;
        atomic_flag_clear_explicit(&polling, memory_order_release);
    }
    if (work > 0) {
        idle_polls = 0;
    } else if (is_busy && ++idle_polls % IDLE_POLLS_PER_YIELD == 0) {
        sched_yield();
    }
    return work;
}

bool bj_offload_is_busy(void)
{
    return open_requests > 0 || bj_group_any_naming();
}

bool bj_offload_wants_polls(void)
{
    return listens || bj_offload_is_busy();
}

bool bj_offload_reads_calls(void)
{
    return eligibility == BJ_OFFLOADED || eligibility == BJ_PROFILING;
}

bool bj_offload_is_active(void)
{
    return eligibility == BJ_OFFLOADED;
}

void bj_offload_enable(const struct bj_policy *agreed)
{
    policy = *agreed;
    eligibility = BJ_OFFLOADED;
    listens = policy.mode == BJ_MODE_AUTO && policy.threshold_bytes != BJ_NO_THRESHOLD;
}

void bj_offload_listen(void)
{
    listens = true;
}

void bj_offload_disable(enum bj_decision reason)
{
    eligibility = reason;
    listens = false;
}
