#include "tasks.h"

#include "persistent.h"
#include "stopwatch.h"
#include "variant.h"
#include "world.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_CALLS 8000
#define MAX_DURATION_NS INT64_C(3000000000)
#define CALLS_PER_BATCH 20
#define MIN_BLOCK_BYTES 1024
#define DIRECT_BLOCK_BYTES (9 << 10)
#define MAX_BLOCK_BYTES (1 << 20)

/* What becomes of one call. */
static struct bj_calls try_call(enum bluejay_collective collective, int block_bytes)
{
    struct bj_calls before = bj_world_calls();
    struct bj_buffers buffers = bj_buffers_allocate(collective, block_bytes);
    bj_variant_exchange(bj_bluejay_variant, &buffers);
    bj_buffers_free(&buffers);
    return bj_world_calls_since(before);
}

static void repeat_calls(struct bj_subject subject, int block_bytes)
{
    struct bj_buffers buffers = bj_buffers_allocate(subject.collective, block_bytes);
    bool is_persistent = subject.form == BJ_PERSISTENT;
    if (is_persistent) {
        bj_persistent_open(&buffers);
    }
    int64_t spent_ns = 0;
    for (int calls = 0; calls < MAX_CALLS && spent_ns < MAX_DURATION_NS; calls += CALLS_PER_BATCH) {
        struct bj_stopwatch stopwatch = bj_stopwatch_start();
        for (int call = 0; call < CALLS_PER_BATCH; call++) {
            bj_variant_exchange(is_persistent && call % 2 == 1 ? bj_persistent_variant : bj_bluejay_variant, &buffers);
        }
        spent_ns += bj_stopwatch_stop(stopwatch).elapsed_ns;
    }
    if (is_persistent) {
        bj_persistent_close();
    }
    bj_buffers_free(&buffers);
}

void bj_warm_up(struct bj_subject subject)
{
    /* Each route gets the smallest blocks that take it. Mode auto may keep the very smallest on the host. */
    int block_bytes = MIN_BLOCK_BYTES;
    while (block_bytes < MAX_BLOCK_BYTES && try_call(subject.collective, block_bytes).offloaded == 0) {
        block_bytes *= 2;
    }
    if (try_call(subject.collective, block_bytes).offloaded > 0) {
        repeat_calls(subject, block_bytes);
    }
    if (bj_world_calls().direct == 0 && try_call(subject.collective, DIRECT_BLOCK_BYTES).direct > 0) {
        repeat_calls(subject, DIRECT_BLOCK_BYTES);
    }
    if (bj_world.rank == 0) {
        printf("warm-up %" PRId64 "\n", bj_world_calls().offloaded);
    }
}
