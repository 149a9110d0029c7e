/* What libbluejay adds to a wait or a test that is none of its business. */
#include "tasks.h"

#include "habit.h"
#include "stopwatch.h"
#include "variant.h"
#include "world.h"

#include <inttypes.h>
#include <stdio.h>

#define REQUESTS 100
#define ROUNDS 500

/* The requests are complete, since MPI's own polling would swamp the difference. */
static int64_t time_requests(enum bj_side side, bool tests)
{
    __typeof__(MPI_Test) *test = side == BJ_BLUEJAY ? MPI_Test : bj_world.test;
    __typeof__(MPI_Wait) *wait = side == BJ_BLUEJAY ? MPI_Wait : bj_world.wait;
    MPI_Request requests[REQUESTS];
    for (int i = 0; i < REQUESTS; i++) {
        PMPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[i]);
        PMPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    }
    int64_t start_ns = bj_now_ns();
    for (int i = 0; i < REQUESTS; i++) {
        int done = 0;
        tests ? test(&requests[i], &done, MPI_STATUS_IGNORE) : wait(&requests[i], MPI_STATUS_IGNORE);
    }
    int64_t elapsed_ns = bj_now_ns() - start_ns;
    for (int i = 0; i < REQUESTS; i++) {
        bj_world.wait(&requests[i], MPI_STATUS_IGNORE);
    }
    return elapsed_ns;
}

static void compare(const char *moment, bool tests)
{
    int64_t times_ns[BJ_SIDES][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        times_ns[BJ_HOST_MPI][round] = time_requests(BJ_HOST_MPI, tests);
        times_ns[BJ_BLUEJAY][round] = time_requests(BJ_BLUEJAY, tests);
    }
    printf("wait-cost %s %s %d %" PRId64 " %" PRId64 "\n", tests ? "TEST" : "WAIT", moment, REQUESTS,
           bj_median_ns(times_ns[BJ_HOST_MPI], ROUNDS), bj_median_ns(times_ns[BJ_BLUEJAY], ROUNDS));
}

void bj_wait_cost_measure(const char *moment)
{
    if (bj_world.rank == 0) {
        compare(moment, true);
        compare(moment, false);
    }
    PMPI_Barrier(MPI_COMM_WORLD);
}

void bj_wait_cost_measure_beside_call(const char *moment)
{
    struct bj_buffers buffers = bj_buffers_allocate(BLUEJAY_ALLTOALL, 1);
    bj_bluejay_variant->post(&buffers);
    bj_wait_cost_measure(moment);
    bj_bluejay_variant->wait();
    bj_buffers_check(&buffers, bj_bluejay_variant->name);
    bj_buffers_free(&buffers);
}
