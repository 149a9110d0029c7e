#include "persistent.h"

#include "post.h"
#include "world.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define LAST_PARAMETERS MPI_Comm, MPI_Info, MPI_Request *
#define LAST_ARGUMENTS(request) MPI_COMM_WORLD, MPI_INFO_NULL, request

typedef int even_init(const void *, int, MPI_Datatype, void *, int, MPI_Datatype, LAST_PARAMETERS);
typedef int alltoallv_init(const void *, const int *, const int *, MPI_Datatype, void *, const int *, const int *,
                           MPI_Datatype, LAST_PARAMETERS);
typedef int bcast_init(void *, int, MPI_Datatype, int, LAST_PARAMETERS);

static MPI_Request requests[BJ_PERSISTENT_REQUESTS];

/* MPI may read these for as long as the request lasts. */
static int *counts;
static int *displacements;

/* Open MPI 4 has the prefix MPIX. libbluejay has both, so only the profiling name tells which the MPI has. */
static void *find_init(const char *collective)
{
    static const char *const prefixes[] = {"PMPI", "PMPIX"};
    for (size_t i = 0; i < sizeof prefixes / sizeof prefixes[0]; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s_%s_init", prefixes[i], collective);
        if (dlsym(RTLD_DEFAULT, name) != NULL) {
            return dlsym(RTLD_DEFAULT, name + 1);
        }
    }
    bj_world_fail("this MPI has no MPI_%s_init; leave out --persistent, or use one of MPI 4", collective);
}

static void init_alltoalls(const struct bj_buffers *buffers)
{
    even_init *init = find_init("Alltoall");
    init(BJ_BLOCKS_OF(buffers), LAST_ARGUMENTS(&requests[BJ_WHOLE_CALL]));

    counts = bj_world_allocate(bj_world.ranks * sizeof *counts);
    displacements = bj_world_allocate(bj_world.ranks * sizeof *displacements);
    for (int peer = 0; peer < bj_world.ranks; peer++) {
        counts[peer] = peer == bj_world.rank ? 0 : buffers->block_bytes;
        displacements[peer] = peer * buffers->block_bytes;
    }
    alltoallv_init *init_v = find_init("Alltoallv");
    init_v(buffers->send, counts, displacements, MPI_BYTE, buffers->receive, counts, displacements, MPI_BYTE,
           LAST_ARGUMENTS(&requests[BJ_WITHOUT_OWN_BLOCK]));
}

static void init_broadcasts(const struct bj_buffers *buffers)
{
    bcast_init *init = find_init("Bcast");
    for (int which = 0; which < BJ_PERSISTENT_REQUESTS; which++) {
        init(buffers->send, buffers->block_bytes, MPI_BYTE, BJ_ROOT, LAST_ARGUMENTS(&requests[which]));
    }
}

static void init_allgathers(const struct bj_buffers *buffers)
{
    even_init *init = find_init("Allgather");
    init(BJ_BLOCKS_OF(buffers), LAST_ARGUMENTS(&requests[BJ_WHOLE_CALL]));
    init(MPI_IN_PLACE, 0, MPI_BYTE, buffers->receive, buffers->block_bytes, MPI_BYTE,
         LAST_ARGUMENTS(&requests[BJ_WITHOUT_OWN_BLOCK]));
}

void bj_persistent_open(const struct bj_buffers *buffers)
{
    switch (buffers->collective) {
    case BLUEJAY_ALLTOALL:
        init_alltoalls(buffers);
        break;
    case BLUEJAY_BROADCAST:
        init_broadcasts(buffers);
        break;
    case BLUEJAY_ALLGATHER:
        init_allgathers(buffers);
        break;
    }
    for (int which = 0; which < BJ_PERSISTENT_REQUESTS; which++) {
        bj_persistent_start(which);
        bj_persistent_wait(which);
    }
}

void bj_persistent_close(void)
{
    for (int which = 0; which < BJ_PERSISTENT_REQUESTS; which++) {
        MPI_Request_free(&requests[which]);
    }
    free(counts);
    free(displacements);
    counts = displacements = NULL;
}

void bj_persistent_start(enum bj_persistent_request which)
{
    MPI_Start(&requests[which]);
}

void bj_persistent_wait(enum bj_persistent_request which)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it looks for the post within this function. */
    MPI_Wait(&requests[which], MPI_STATUS_IGNORE);
}
