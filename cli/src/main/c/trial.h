/* How contenders take turns at one workload of one size. Everything here is collective. */
#ifndef BJ_BENCH_TRIAL_H
#define BJ_BENCH_TRIAL_H

#include "contender.h"

/* A workload puts this first in its own state, which its functions then reach by a cast. */
struct bj_trial {
    const char *workload;
    const struct bj_field *field;
    const struct bj_buffers *buffers; /* for the untimed calls of a turn */

    /* Each returns the elapsed time: of communication alone, and of an amount of work alone. */
    int64_t (*time_pure)(struct bj_trial *trial, int contender);
    int64_t (*time_work)(struct bj_trial *trial, int64_t amount); /* NULL if the workload has no work */

    /* Measures and reports each metric once. */
    void (*take_sample)(struct bj_trial *trial, int contender);

    /* Found by bj_trial_run before the first sample. */
    int64_t pure_ns[BJ_MAX_CONTENDERS];
    int64_t fixed_work; /* the amount that, done by all ranks at once, takes the baseline's pure time */
};

/* Takes that many samples of each contender, or with 0 as many as fit in a second or two. */
void bj_trial_run(struct bj_trial *trial, int samples);

/* Prints a line that the launcher's Sample.java reads. */
void bj_trial_report(const struct bj_trial *trial, int contender, const char *metric, int64_t value);

#endif
