#include "offload/layout.h"

#include "offload/datatype.h"

#include <stdlib.h>

struct bj_layout bj_layout_of_one(struct bj_block block, bool absolute)
{
    return (struct bj_layout){.count = 1, .even = true, .absolute = absolute, .first = block, .stride = block.bytes};
}

struct bj_block bj_layout_block(const struct bj_layout *layout, int member)
{
    if (!layout->even) {
        return layout->blocks[member];
    }
    struct bj_block block = layout->first;
    block.address += (uintptr_t)bj_layout_index(layout, member) * layout->stride;
    return block;
}

/* The blocks that hold a datatype. An even layout has one for all its members. */
static struct bj_block *stored_blocks(struct bj_layout *layout, int *count)
{
    *count = layout->even ? 1 : layout->count;
    return layout->even ? &layout->first : layout->blocks;
}

/* Neighbours with one type share one copy of it. */
void bj_layout_retain_types(struct bj_layout *layout)
{
    if (layout->retains_types) {
        return;
    }
    layout->retains_types = true;
    int count = 0;
    struct bj_block *blocks = stored_blocks(layout, &count);
    MPI_Datatype original = BJ_NO_HANDLE;
    MPI_Datatype copy = BJ_NO_HANDLE;
    for (int i = 0; i < count; i++) {
        if (blocks[i].type != BJ_NO_HANDLE) {
            if (blocks[i].type != original) {
                original = blocks[i].type;
                copy = bj_datatype_retain(original);
            }
            blocks[i].type = copy;
        }
    }
}

static void release_types(struct bj_layout *layout)
{
    int count = 0;
    struct bj_block *blocks = stored_blocks(layout, &count);
    MPI_Datatype released = BJ_NO_HANDLE;
    for (int i = 0; i < count; i++) {
        if (blocks[i].type != BJ_NO_HANDLE && blocks[i].type != released) {
            released = blocks[i].type;
            bj_datatype_release(released);
        }
    }
}

struct bj_layout bj_layout_lend(const struct bj_layout *layout)
{
    struct bj_layout lent = *layout;
    lent.is_lent = true;
    return lent;
}

void bj_layout_free(struct bj_layout *layout)
{
    if (layout->is_lent) {
        return;
    }
    if (layout->retains_types) {
        release_types(layout);
    }
    free(layout->blocks);
}
