#include "calls.h"

#include "newer.h"

#include <stdlib.h>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define INIT(Name) MPIX_##Name##_init
#else
#define INIT(Name) MPI_##Name##_init
#endif
#define LARGE_INIT(Name) MPI_##Name##_init_c
#define PLAIN(Name) MPI_##Name
#define LARGE(Name) MPI_##Name##_c

const enum call NONBLOCKING[NONBLOCKING_CALLS] = {IALLTOALL, IALLTOALLV, IALLTOALLW, IBCAST, IALLGATHER, IALLGATHERV};

#if defined(MPICH_NAME) && MPICH_NUMVERSION < 50000000
/* By default, MPICH 4.0 gets a persistent allgather wrong from its second start on, and some large allgathervs. */
__attribute__((constructor)) static void choose_a_sound_allgather(void)
{
    setenv("MPIR_CVAR_IALLGATHER_INTRA_ALGORITHM", "sched_ring", true);
    setenv("MPIR_CVAR_IALLGATHERV_INTRA_ALGORITHM", "sched_brucks", true);
}
#endif

/* clang-format off */
#define EVEN(side) o.side.address, o.side.count, o.side.type
#define V(side, large) o.side.address, o.side.large##counts, o.side.large##displacements, o.side.type
#define W(side, large) o.side.address, o.side.large##counts, o.side.large##displacements, o.side.types

#define MAKE(NAME, large) \
    switch (call) { \
    case IALLTOALL: return NAME(Ialltoall)(EVEN(send), EVEN(receive), o.comm, request); \
    case IALLTOALLV: return NAME(Ialltoallv)(V(send, large), V(receive, large), o.comm, request); \
    case IALLTOALLW: return NAME(Ialltoallw)(W(send, large), W(receive, large), o.comm, request); \
    case ALLTOALL: return NAME(Alltoall)(EVEN(send), EVEN(receive), o.comm); \
    case ALLTOALLV: return NAME(Alltoallv)(V(send, large), V(receive, large), o.comm); \
    case ALLTOALLW: return NAME(Alltoallw)(W(send, large), W(receive, large), o.comm); \
    case IBCAST: return NAME(Ibcast)(EVEN(receive), o.root, o.comm, request); \
    case IALLGATHER: return NAME(Iallgather)(EVEN(send), EVEN(receive), o.comm, request); \
    default: return NAME(Iallgatherv)(EVEN(send), V(receive, large), o.comm, request); \
    }

#define REST o.comm, MPI_INFO_NULL, request
#define MAKE_PERSISTENT(NAME, large) \
    switch (call) { \
    case IALLTOALL: return NAME(Alltoall)(EVEN(send), EVEN(receive), REST); \
    case IALLTOALLV: return NAME(Alltoallv)(V(send, large), V(receive, large), REST); \
    case IALLTOALLW: return NAME(Alltoallw)(W(send, large), W(receive, large), REST); \
    case IBCAST: return NAME(Bcast)(EVEN(receive), o.root, REST); \
    case IALLGATHER: return NAME(Allgather)(EVEN(send), EVEN(receive), REST); \
    default: return NAME(Allgatherv)(EVEN(send), V(receive, large), REST); \
    }
/* clang-format on */

int call_make(enum call call, struct operands o, MPI_Request *request)
{
    if (o.has_large_counts) {
        MAKE(LARGE, large_)
    }
    MAKE(PLAIN, )
}

int call_init(enum call call, struct operands o, MPI_Request *request)
{
    if (o.has_large_counts) {
        MAKE_PERSISTENT(LARGE_INIT, large_)
    }
    MAKE_PERSISTENT(INIT, )
}

bool call_is_even(enum call call)
{
    return call == IALLTOALL || call == ALLTOALL || call == IBCAST || call == IALLGATHER;
}

bool call_blocks(enum call call)
{
    return call >= ALLTOALL && call <= ALLTOALLW;
}

const char *call_name(enum call call)
{
    static const char *const names[CALLS] = {"MPI_Ialltoall", "MPI_Ialltoallv", "MPI_Ialltoallw",
                                             "MPI_Alltoall",  "MPI_Alltoallv",  "MPI_Alltoallw",
                                             "MPI_Ibcast",    "MPI_Iallgather", "MPI_Iallgatherv"};
    return names[call];
}

enum bluejay_collective call_collective(enum call call)
{
    return call < ALLTOALLS ? BLUEJAY_ALLTOALL : call == IBCAST ? BLUEJAY_BROADCAST : BLUEJAY_ALLGATHER;
}
