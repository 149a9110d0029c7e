/* This rank's place in the run. The benchmark's own traffic goes through PMPI_*, past libbluejay. */
#ifndef BJ_BENCH_WORLD_H
#define BJ_BENCH_WORLD_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

struct bj_world {
    int rank;
    int ranks;

    /* PMPI_Wait and PMPI_Test. libbluejay offloads no persistent request of a program that is linked to them. */
    __typeof__(MPI_Wait) *wait;
    __typeof__(MPI_Test) *test;
};

extern struct bj_world bj_world;

void bj_world_join(int *argc, char ***argv);

/* In mode auto a program starts before its servers. */
void bj_world_await_servers(void);

/* Says why, and ends every rank. */
__attribute__((noreturn, format(printf, 1, 2))) void bj_world_fail(const char *format, ...);

/* malloc that does not return a failure. */
void *bj_world_allocate(size_t bytes);

/* How many of this rank's calls libbluejay has offloaded so far, and how many of those took the direct route. */
struct bj_calls {
    int64_t offloaded;
    int64_t direct;
};
struct bj_calls bj_world_calls(void);
struct bj_calls bj_world_calls_since(struct bj_calls before);

/* Gives the rank until a deadline to call this again. */
void bj_world_stay_alive(void);

#endif
