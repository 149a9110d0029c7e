/* The ways to do a collective that are compared. */
#ifndef BJ_BENCH_VARIANT_H
#define BJ_BENCH_VARIANT_H

#include "buffers.h"

#include <stdbool.h>

#define BJ_MAX_VARIANTS 5

enum bj_form {
    BJ_NONBLOCKING,
    BJ_PERSISTENT, /* beside the non-blocking call */
    BJ_BLOCKING    /* only of alltoall */
};

/* One call at a time: each post is followed by its wait. */
struct bj_variant {
    const char *name;
    void (*post)(const struct bj_buffers *buffers);
    void (*wait)(void);
    bool uses_progress_thread;
    bool uses_chain;
};

/* Variants that are measured against each other. The first are the baselines, of which the better counts. */
struct bj_comparison {
    int count;
    int baselines;
    struct bj_variant variants[BJ_MAX_VARIANTS];
};

extern const struct bj_variant *const bj_bluejay_variant;    /* the non-blocking one */
extern const struct bj_variant *const bj_persistent_variant; /* needs bj_persistent_open */

struct bj_comparison bj_comparison_of(enum bluejay_collective collective, enum bj_form form);

/* Posts and waits. */
void bj_variant_exchange(const struct bj_variant *variant, const struct bj_buffers *buffers);

/* Collective. Lets the previous turn's effects die away, and gets the variant going with untimed calls. */
void bj_variant_begin_turn(const struct bj_variant *variant, const struct bj_buffers *buffers);
void bj_variant_end_turn(const struct bj_variant *variant);

#endif
