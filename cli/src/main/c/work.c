#include "work.h"

#include "stopwatch.h"
#include "world.h"

#include <sched.h>
#include <time.h>

#define YIELD_INTERVAL_NS 15000
#define OPERATIONS_PER_STEP 256

/* Volatile, so that the compiler can neither drop the steps nor know their result. */
static volatile double state = 2;
static int64_t next_yield_ns;

void bj_work_yield(void)
{
    sched_yield();
    next_yield_ns = bj_now_ns() + YIELD_INTERVAL_NS;
}

void bj_work_yield_if_due(void)
{
    if (bj_now_ns() >= next_yield_ns) {
        bj_work_yield();
    }
}

static void step(void)
{
    bj_work_yield_if_due();
    double value = state;
    for (int operation = 0; operation < OPERATIONS_PER_STEP; operation++) {
        value = value * 0.999999 + 1e-6;
    }
    state = value;
}

void bj_work_do_steps(int64_t steps)
{
    bj_work_yield();
    for (int64_t done = 0; done < steps; done++) {
        step();
    }
}

void bj_work_pass_time(int64_t duration_ns)
{
    int64_t end_ns = bj_now_ns() + duration_ns;
    bj_work_yield();
    while (bj_now_ns() < end_ns) {
        step();
    }
}

void bj_work_delay_last_rank(int64_t delay_ns)
{
    if (bj_world.rank == bj_world.ranks - 1) {
        nanosleep(&(struct timespec){.tv_sec = delay_ns / 1000000000, .tv_nsec = delay_ns % 1000000000}, NULL);
    }
}
