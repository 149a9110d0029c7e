#include "tasks.h"

#include "stopwatch.h"
#include "variant.h"
#include "world.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_CALLS 8000
#define MAX_DURATION_NS INT64_C(3000000000)
#define CALLS_PER_BATCH 20
#define MIN_BLOCK_BYTES 1024
#define MAX_BLOCK_BYTES (1 << 20)

static bool is_offloaded(int block_bytes)
{
    int64_t offloaded_before = bj_world_offloaded_calls();
    struct bj_buffers buffers = bj_buffers_allocate(block_bytes);
    bj_variant_exchange(bj_bluejay_variant, &buffers);
    bj_buffers_free(&buffers);
    return bj_world_offloaded_calls() > offloaded_before;
}

static void repeat_calls(int block_bytes)
{
    struct bj_buffers buffers = bj_buffers_allocate(block_bytes);
    int64_t spent_ns = 0;
    for (int calls = 0; calls < MAX_CALLS && spent_ns < MAX_DURATION_NS; calls += CALLS_PER_BATCH) {
        struct bj_stopwatch stopwatch = bj_stopwatch_start();
        for (int call = 0; call < CALLS_PER_BATCH; call++) {
            bj_variant_exchange(bj_bluejay_variant, &buffers);
        }
        spent_ns += bj_stopwatch_stop(stopwatch).elapsed_ns;
    }
    bj_buffers_free(&buffers);
}

void bj_warm_up(void)
{
    /* Mode auto may keep the smallest blocks on the host. */
    for (int block_bytes = MIN_BLOCK_BYTES; block_bytes <= MAX_BLOCK_BYTES; block_bytes *= 2) {
        if (is_offloaded(block_bytes)) {
            repeat_calls(block_bytes);
            break;
        }
    }
    if (bj_world.rank == 0) {
        printf("warm-up %" PRId64 "\n", bj_world_offloaded_calls());
    }
}
