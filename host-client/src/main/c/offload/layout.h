/* Where the blocks of one side of a call lie in the program's memory. */
#ifndef BJ_LAYOUT_H
#define BJ_LAYOUT_H

#include "offload/packing.h"

struct bj_layout {
    int count; /* of blocks: one for each member, one that stands for all, or none */
    bool even;
    bool absolute;           /* the buffer is MPI_BOTTOM */
    struct bj_block first;   /* if even; the rest follow it, */
    uintptr_t stride;        /* this far apart */
    struct bj_block *blocks; /* otherwise */
    bool retains_types;
    bool is_lent; /* its blocks and types are those of another, which outlives it */
};

/* A layout of just this block. */
struct bj_layout bj_layout_of_one(struct bj_block block, bool absolute);

/* Which of the blocks is this member's. */
static inline int bj_layout_index(const struct bj_layout *layout, int member)
{
    return layout->count > 1 ? member : 0;
}

/* With no blocks, it is an empty one. */
struct bj_block bj_layout_block(const struct bj_layout *layout, int member);

/* Keeps the layout usable, whatever the program does with its datatypes. */
void bj_layout_retain_types(struct bj_layout *layout);

/* For one that retains its types. */
struct bj_layout bj_layout_lend(const struct bj_layout *layout);

/* Works in any state. */
void bj_layout_free(struct bj_layout *layout);

#endif
