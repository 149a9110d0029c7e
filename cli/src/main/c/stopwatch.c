#include "stopwatch.h"

#include "world.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

static bool shared_clock;

void bj_stopwatch_share_clock(void)
{
    shared_clock = true;
}

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t bj_now_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

struct bj_stopwatch bj_stopwatch_start(void)
{
    bj_world_stay_alive();
    PMPI_Barrier(MPI_COMM_WORLD);
    int64_t cpu_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    return (struct bj_stopwatch){.start_cpu_ns = cpu_ns, .start_ns = bj_now_ns()};
}

struct bj_timing bj_stopwatch_stop(struct bj_stopwatch stopwatch)
{
    int64_t origin_ns = shared_clock ? 0 : stopwatch.start_ns;
    int64_t extremes[] = {origin_ns - stopwatch.start_ns, bj_now_ns() - origin_ns};
    int64_t cpu_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID) - stopwatch.start_cpu_ns;
    PMPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    return (struct bj_timing){.elapsed_ns = extremes[0] + extremes[1], .cpu_ns = bj_mean_over_ranks(cpu_ns)};
}

int64_t bj_mean_over_ranks(int64_t value)
{
    PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return value / bj_world.ranks;
}

static int compare(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t bj_median_ns(int64_t *times_ns, int count)
{
    qsort(times_ns, count, sizeof times_ns[0], compare);
    return times_ns[count / 2];
}
