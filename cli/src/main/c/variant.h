/* The ways to do an alltoall that are compared. */
#ifndef BJ_BENCH_VARIANT_H
#define BJ_BENCH_VARIANT_H

#include "buffers.h"

#include <stdbool.h>

#define BJ_MAX_VARIANTS 3

/* One call at a time: each post is followed by its wait. */
struct bj_variant {
    const char *name;
    void (*post)(const struct bj_buffers *buffers);
    void (*wait)(void);
    bool uses_progress_thread;
};

/* Variants that are measured against each other. The first is the baseline. */
struct bj_comparison {
    int count;
    struct bj_variant variants[BJ_MAX_VARIANTS];
};

extern const struct bj_comparison bj_nonblocking_comparison;
extern const struct bj_comparison bj_blocking_comparison;
extern const struct bj_variant *const bj_bluejay_variant; /* the non-blocking one */

/* Posts and waits. */
void bj_variant_exchange(const struct bj_variant *variant, const struct bj_buffers *buffers);

/* Collective. Lets the previous turn's effects die away, and gets the variant going with untimed calls. */
void bj_variant_begin_turn(const struct bj_variant *variant, const struct bj_buffers *buffers);
void bj_variant_end_turn(const struct bj_variant *variant);

#endif
