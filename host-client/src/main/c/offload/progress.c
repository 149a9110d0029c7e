#include "offload/progress.h"

#include "hostmpi/hostmpi.h"
#include "memory/watch.h"
#include "offload/group.h"

#include <sched.h>

/* The server may need this core. But a single MPI_Test between two pieces of work should not give the core away. */
#define IDLE_POLLS_PER_YIELD 8

/* Keeps out other threads, and this one when the MPI calls of a poll run the progress engine again. */
static atomic_flag polling = ATOMIC_FLAG_INIT;
static _Thread_local unsigned idle_polls;

static int try_poll(void)
{
    if (atomic_flag_test_and_set_explicit(&polling, memory_order_acquire)) {
        return 0;
    }
    int work = bj_group_poll();
    work += bj_request_poll();
    atomic_flag_clear_explicit(&polling, memory_order_release);
    return work;
}

static int on_progress(void)
{
    if (!bj_progress_is_due() && !bj_watch_has_news()) {
        return 0;
    }
    int work = try_poll();
    if (work > 0) {
        idle_polls = 0;
    } else if (++idle_polls % IDLE_POLLS_PER_YIELD == 0) {
        sched_yield();
    }
    return work;
}

void bj_progress_start(void)
{
    bj_mpi.progress_register(on_progress);
}

bool bj_progress_is_due(void)
{
    return bj_request_any_open() || bj_group_any_naming();
}

void bj_progress_stop(void)
{
    try_poll();
    bj_mpi.progress_unregister(on_progress);
}
