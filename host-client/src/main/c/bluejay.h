/*
 * Optional extras for programs that link libbluejay (pkg-config --cflags --libs bluejay). Offload itself needs none
 * of them: the library takes the collective calls of any program that it is linked or preloaded into.
 *
 * Any thread may call any of these at any time, also before MPI_Init and after MPI_Finalize.
 */
#ifndef BLUEJAY_H
#define BLUEJAY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each counts for this process alone. A start of a persistent request is a call. */
enum bluejay_counter {
    BLUEJAY_COUNTER_CALLS = 0,            /* alltoall calls of any form, wherever they ran */
    BLUEJAY_COUNTER_OFFLOADED = 1,        /* calls taken for the servers that have not failed */
    BLUEJAY_COUNTER_FAILED = 2,           /* calls taken for the servers that ended in an error */
    BLUEJAY_COUNTER_REGISTRATIONS = 3,    /* regions ever registered; a call needs one to send and one to receive */
    BLUEJAY_COUNTER_REGISTERED_BYTES = 4, /* bytes registered now, summed over the regions */
    BLUEJAY_COUNTER_DIRECT = 5,           /* offloaded calls that have succeeded by the direct route */
};

enum bluejay_collective {
    BLUEJAY_ALLTOALL = 0,
    BLUEJAY_BROADCAST = 1, /* blocking ones are neither taken nor counted */
    BLUEJAY_ALLGATHER = 2, /* likewise */
};

/* Returns 1 if this thread's last alltoall call was taken for the servers, whatever its outcome, and otherwise 0. */
int bluejay_last_call_offloaded(void);

/* Returns 0 for a counter that this version does not know. */
uint64_t bluejay_counter(enum bluejay_counter counter);

/* The same, with the calls of this collective in place of alltoalls. */
uint64_t bluejay_collective_counter(enum bluejay_collective collective, enum bluejay_counter counter);

/*
 * Allocates page-aligned, zeroed memory, or returns NULL. The first call that sends from any part of it registers all
 * of it for reading, and the first that receives into it, for writing. It then stays registered until it is freed,
 * whatever BLUEJAY_CACHE says.
 */
void *bluejay_alloc(size_t bytes);

/* Frees memory from bluejay_alloc, which no unfinished call may be using. Ignores NULL. */
void bluejay_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
