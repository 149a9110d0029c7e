/* Communicators come and go, as they do with each FFTW plan. */
#include "exchange.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The heap may grow by less than the smallest allocation in every fifth cycle. */
enum {
    WARM_UP_CYCLES = 5000,
    CYCLES = 10000,
    HEAP_GROWTH_BYTES = 64 * KIB,
    RESIDENT_GROWTH_BYTES = MIB,
    NAP_US = 1000,
};

static long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

static long resident_bytes(void)
{
    char pages[128];
    FILE *file = fopen("/proc/self/statm", "re");
    REQUIRE(file != NULL && fgets(pages, sizeof pages, file) != NULL);
    fclose(file);
    return strtol(pages + strcspn(pages, " "), NULL, 10) * getpagesize();
}

static void run_cycles(int cycles)
{
    for (int i = 0; i < cycles; i++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        const struct layout *layout = i % 5 == 0 ? layout_vector(2, 1, 2, layout_int()) : layout_int();
        struct exchange exchange = exchange_even(comm, i % ALLTOALLS, 16, layout);
        exchange_run(&exchange);
        MPI_Comm_free(&comm);
        layouts_free();
    }
}

/* The test measures the servers meanwhile, and then writes a line to rank 0. */
static void pause_at(const char *point)
{
    if (world_rank() == 0) {
        char line[8];
        printf("paused %s\n", point);
        REQUIRE(fgets(line, sizeof line, stdin) != NULL);
    }
    MPI_Request barrier;
    PMPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    for (int done = false; !done; usleep(NAP_US)) {
        PAST_THE_LIBRARY(MPI_Test)(&barrier, &done, MPI_STATUS_IGNORE);
    }
}

static void ten_thousand_cycles_leave_host_memory_flat(void)
{
    run_cycles(WARM_UP_CYCLES);
    pause_at("before");
    long heap = heap_bytes();
    long resident = resident_bytes();
    run_cycles(CYCLES);
    pause_at("after");
    heap = heap_bytes() - heap;
    resident = resident_bytes() - resident;
    printf("rank %d: the heap grew by %ld bytes and the resident size by %ld\n", world_rank(), heap, resident);
    CHECK(heap < HEAP_GROWTH_BYTES, "the heap grew by %ld bytes", heap);
    CHECK(resident < RESIDENT_GROWTH_BYTES, "the resident size grew by %ld bytes", resident);
}

const struct test_case CYCLES_CASES[] = {
    CASE(ten_thousand_cycles_leave_host_memory_flat),
    {0},
};
