/* What the ranks can be told to do. All of it is collective, and `samples` is as for bj_workload_measure. */
#ifndef BJ_BENCH_TASKS_H
#define BJ_BENCH_TASKS_H

#include "habit.h"

/* What the loader calls, as main. */
int bj_bench_main(int argc, char **argv);

/* Makes small offloaded calls until the servers' JVMs have compiled their path, and reports how many. */
void bj_warm_up(void);

/* One alltoall at a time. Of the blocking call, only the pure time is measured. */
void bj_alltoall_measure(int block_bytes, int samples);
void bj_alltoall_measure_blocking(int block_bytes, int samples);

/* One alltoall that all wait for at once, but which the last rank posts the baseline's pure time late. */
void bj_alltoall_measure_late_rank(int block_bytes, int samples);

/* Makes one call through Bluejay, and ends the run unless every byte is right. */
void bj_alltoall_check(int block_bytes);

/* The application case: a distributed transpose, where the work on each slab overlaps the previous one's exchange. */
void bj_transpose_measure(int samples);

struct bj_sweep {
    bool learns; /* or else there is only a settled stage */
    int64_t loop_ns;
    int slices;
};

/* Compares a loop with the host MPI's. `amount` is the filler's; with 0, what takes as long as the host MPI's call. */
void bj_sweep_measure(const struct bj_sweep *sweep, const struct bj_habit *habit, int block_bytes, int64_t amount);

/* Times waits and tests on ordinary requests; the second, while an alltoall is open. `moment` names the result. */
void bj_wait_cost_measure(const char *moment);
void bj_wait_cost_measure_beside_call(const char *moment);

#endif
