/* A rank's latest timings of calls that went one way. Pure arithmetic. */
#ifndef BJ_SAMPLES_H
#define BJ_SAMPLES_H

#include <stdint.h>

#define BJ_SAMPLES 24

struct bj_timing {
    int64_t total_ns;   /* from the post to the end of the wait, work included */
    int64_t exposed_ns; /* of that, in the post, tests and wait */
};

struct bj_sample {
    struct bj_timing timing;
    uint64_t size; /* in any unit. Only calls of about one size are compared */
};

struct bj_samples {
    uint64_t added;
    int warm_ups; /* how many more to drop, once a later one can take their place */
    struct bj_sample latest[BJ_SAMPLES];
};

/* Forgets all, and has the next `warm_ups` samples count only until there is a better one. */
void bj_samples_reset(struct bj_samples *samples, int warm_ups);

void bj_samples_add(struct bj_samples *samples, struct bj_sample sample);

/*
 * What a call typically takes by `samples`, in the mix of sizes that `mix` has. Sizes that `samples` or `also_in` lack
 * are left out, and the total is 0 if that leaves none.
 */
struct bj_timing bj_samples_typical(const struct bj_samples *samples, const struct bj_samples *mix,
                                    const struct bj_samples *also_in);

#endif
