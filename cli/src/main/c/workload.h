/* How variants take turns at one workload of one size. Everything here is collective. */
#ifndef BJ_BENCH_WORKLOAD_H
#define BJ_BENCH_WORKLOAD_H

#include "variant.h"
#include "world.h"

/* A workload with more state puts this first in it, so that its functions reach that by a cast. */
struct bj_workload {
    const char *name;
    struct bj_comparison comparison;
    struct bj_buffers *buffers; /* for the untimed calls of a turn */

    /* Each returns the elapsed time: of communication alone, and of an amount of work alone. */
    int64_t (*time_pure)(struct bj_workload *workload, int variant);
    int64_t (*time_work)(struct bj_workload *workload, int64_t amount); /* NULL if the workload has no work */

    /* Measures and reports each metric once. */
    void (*take_sample)(struct bj_workload *workload, int variant);

    /* Found by bj_workload_measure before the first sample. */
    int64_t pure_ns[BJ_MAX_VARIANTS];
    int64_t fixed_work; /* the amount that, done by all ranks at once, takes the better baseline's pure time */
};

/* Takes that many samples of each variant, or with 0 as many as fit in a second or two. */
void bj_workload_measure(struct bj_workload *workload, int samples);

/* The amount of work that takes so long. It uses only `time_work`. */
int64_t bj_workload_calibrate(struct bj_workload *workload, int64_t target_ns);

/* Prints a line that the launcher's Sample.java reads. */
void bj_workload_report(const struct bj_workload *workload, int variant, const char *metric, int64_t value);

/* The same for the calls that have been offloaded since `before`. */
void bj_workload_report_calls(const struct bj_workload *workload, int variant, struct bj_calls before);

#endif
