#include "variant.h"

#include "progress_thread.h"

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

/* Long enough for the servers to stop spinning and for the links' token buckets to refill. */
#define PAUSE_US 25000
#define UNTIMED_CALLS 2

#define ARGUMENTS(buffers)                                                                                             \
    (buffers)->send, (buffers)->block_bytes, MPI_BYTE, (buffers)->receive, (buffers)->block_bytes, MPI_BYTE,           \
        MPI_COMM_WORLD

static MPI_Request request;

static void post_to_mpi(const struct bj_buffers *buffers)
{
    PMPI_Ialltoall(ARGUMENTS(buffers), &request);
}

static void wait_for_mpi(void)
{
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void post_to_bluejay(const struct bj_buffers *buffers)
{
    MPI_Ialltoall(ARGUMENTS(buffers), &request);
}

static void wait_for_bluejay(void)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it looks for the post within this function. */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void block_in_mpi(const struct bj_buffers *buffers)
{
    PMPI_Alltoall(ARGUMENTS(buffers));
}

static void block_in_bluejay(const struct bj_buffers *buffers)
{
    MPI_Alltoall(ARGUMENTS(buffers));
}

static void wait_for_nothing(void)
{
}

const struct bj_comparison bj_nonblocking_comparison = {
    .count = 3,
    .variants = {{"OPEN_MPI", post_to_mpi, wait_for_mpi, false},
                 {"PROGRESS_THREAD", bj_progress_thread_hand_over, bj_progress_thread_await, true},
                 {"BLUEJAY", post_to_bluejay, wait_for_bluejay, false}},
};

const struct bj_variant *const bj_bluejay_variant = &bj_nonblocking_comparison.variants[2];

const struct bj_comparison bj_blocking_comparison = {
    .count = 2,
    .variants = {{"OPEN_MPI", block_in_mpi, wait_for_nothing, false},
                 {"BLUEJAY", block_in_bluejay, wait_for_nothing, false}},
};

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
}
