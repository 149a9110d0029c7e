/* What the ranks can be told to do. All of it is collective, and `samples` is as for bj_workload_measure. */
#ifndef BJ_BENCH_TASKS_H
#define BJ_BENCH_TASKS_H

#include "habit.h"
#include "variant.h"

struct bj_subject {
    enum bluejay_collective collective;
    enum bj_form form;
    const char *name; /* the collective's, as in the launcher's Workload.java */
};

/* What the loader calls, as main. */
int bj_bench_main(int argc, char **argv);

/* Makes small offloaded calls until the servers' JVMs have compiled their path, and reports how many. */
void bj_warm_up(struct bj_subject subject);

/* One call at a time. Of the blocking call, only the pure time is measured. */
void bj_one_call_measure(struct bj_subject subject, int block_bytes, int samples);

/* One call that all wait for at once, but which the last rank posts the baseline's pure time late. */
void bj_one_call_measure_late_rank(struct bj_subject subject, int block_bytes, int samples);

/* Makes one alltoall through Bluejay, and ends the run unless every byte is right. */
void bj_one_call_check(int block_bytes);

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
