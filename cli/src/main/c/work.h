/*
 * What a rank computes during an alltoall. Ranks share cores here, so it yields as it starts, which lets the others
 * post, and then every 15 microseconds.
 */
#ifndef BJ_BENCH_WORK_H
#define BJ_BENCH_WORK_H

#include <stdint.h>

/* A step takes under a microsecond. */
void bj_work_do_steps(int64_t steps);

/* Computes by the clock, however much of the time this rank gets. */
void bj_work_pass_time(int64_t duration_ns);

/* That rank sleeps, since work would take its core from the others. */
void bj_work_delay_last_rank(int64_t delay_ns);

/* For other kinds of work: call the first at the start, and the second every few microseconds. */
void bj_work_yield(void);
void bj_work_yield_if_due(void);

#endif
