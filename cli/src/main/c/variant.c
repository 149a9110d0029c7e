#include "variant.h"

#include "chain.h"
#include "persistent.h"
#include "post.h"
#include "progress_thread.h"
#include "world.h"

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

/* Long enough for the servers to stop spinning and for the links' token buckets to refill. */
#define PAUSE_US 25000
#define UNTIMED_CALLS 2

static MPI_Request request;

static void post_to_mpi(const struct bj_buffers *buffers)
{
    bj_post(BJ_HOST_MPI, buffers, &request);
}

static void wait_for_mpi(void)
{
    bj_world.wait(&request, MPI_STATUS_IGNORE);
}

static void post_to_bluejay(const struct bj_buffers *buffers)
{
    bj_post(BJ_BLUEJAY, buffers, &request);
}

static void wait_for_bluejay(void)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it looks for the post within this function. */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void start_persistent(const struct bj_buffers *buffers)
{
    (void)buffers;
    bj_persistent_start(BJ_WHOLE_CALL);
}

static void wait_for_persistent(void)
{
    bj_persistent_wait(BJ_WHOLE_CALL);
}

static void block_in_mpi(const struct bj_buffers *buffers)
{
    PMPI_Alltoall(BJ_BLOCKS_OF(buffers), MPI_COMM_WORLD);
}

static void block_in_bluejay(const struct bj_buffers *buffers)
{
    MPI_Alltoall(BJ_BLOCKS_OF(buffers), MPI_COMM_WORLD);
}

static void wait_for_nothing(void)
{
}

static const struct bj_variant host_mpi = {.name = "OPEN_MPI", .post = post_to_mpi, .wait = wait_for_mpi};
static const struct bj_variant chain = {
    .name = "OPEN_MPI_CHAIN", .post = post_to_mpi, .wait = wait_for_mpi, .uses_chain = true};
static const struct bj_variant progress_thread = {.name = "PROGRESS_THREAD",
                                                  .post = bj_progress_thread_hand_over,
                                                  .wait = bj_progress_thread_await,
                                                  .uses_progress_thread = true};
static const struct bj_variant bluejay = {.name = "BLUEJAY", .post = post_to_bluejay, .wait = wait_for_bluejay};
static const struct bj_variant persistent = {
    .name = "BLUEJAY_PERSISTENT", .post = start_persistent, .wait = wait_for_persistent};

const struct bj_variant *const bj_bluejay_variant = &bluejay;
const struct bj_variant *const bj_persistent_variant = &persistent;

static const struct bj_comparison blocking_comparison = {
    .count = 2,
    .baselines = 1,
    .variants = {{.name = "OPEN_MPI", .post = block_in_mpi, .wait = wait_for_nothing},
                 {.name = "BLUEJAY", .post = block_in_bluejay, .wait = wait_for_nothing}},
};

struct bj_comparison bj_comparison_of(enum bluejay_collective collective, enum bj_form form)
{
    if (form == BJ_BLOCKING) {
        return blocking_comparison;
    }
    struct bj_comparison comparison = {.count = 1, .variants = {host_mpi}};
    if (collective == BLUEJAY_BROADCAST && bj_chain_is_available()) {
        comparison.variants[comparison.count++] = chain;
    }
    comparison.baselines = comparison.count;
    comparison.variants[comparison.count++] = progress_thread;
    comparison.variants[comparison.count++] = bluejay;
    if (form == BJ_PERSISTENT) {
        comparison.variants[comparison.count++] = persistent;
    }
    return comparison;
}

void bj_variant_exchange(const struct bj_variant *variant, const struct bj_buffers *buffers)
{
    variant->post(buffers);
    variant->wait();
}

void bj_variant_begin_turn(const struct bj_variant *variant, const struct bj_buffers *buffers)
{
    /* Output leaves only here, so that mpirun and the launcher handle it while nothing is timed. */
    fflush(stdout);
    PMPI_Barrier(MPI_COMM_WORLD);
    usleep(PAUSE_US);
    if (variant->uses_chain) {
        bj_chain_choose(true);
    }
    if (variant->uses_progress_thread) {
        bj_progress_thread_wake();
    }
    for (int call = 0; call < UNTIMED_CALLS; call++) {
        bj_variant_exchange(variant, buffers);
    }
}

void bj_variant_end_turn(const struct bj_variant *variant)
{
    if (variant->uses_progress_thread) {
        bj_progress_thread_rest();
    }
    if (variant->uses_chain) {
        bj_chain_choose(false);
    }
}
