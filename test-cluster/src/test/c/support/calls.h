/* Every collective call that the library takes, behind one signature. */
#ifndef CALLS_H
#define CALLS_H

#include <bluejay.h>
#include <mpi.h>
#include <stdbool.h>

enum call {
    IALLTOALL,
    IALLTOALLV,
    IALLTOALLW,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    ALLTOALLS,
    IBCAST = ALLTOALLS,
    IALLGATHER,
    IALLGATHERV,
    CALLS,
};

enum {
    COLLECTIVES = BLUEJAY_ALLGATHER + 1,
    NONBLOCKING_CALLS = 6,
};

/* Each has a persistent form too. */
extern const enum call NONBLOCKING[NONBLOCKING_CALLS];

/* One side of a call, in all of its forms. */
struct operand {
    void *address;
    int count;
    MPI_Datatype type;
    const int *counts;
    const int *displacements;
    const MPI_Datatype *types;
    const MPI_Count *large_counts;
    const MPI_Aint *large_displacements;
};

struct operands {
    struct operand send;
    struct operand receive; /* a broadcast has only this one */
    int root;
    MPI_Comm comm;
    bool has_large_counts;
};

/* These return MPI's error code. The second makes a persistent request. */
int call_make(enum call call, struct operands operands, MPI_Request *request);
int call_init(enum call call, struct operands operands, MPI_Request *request);

bool call_is_even(enum call call);
bool call_blocks(enum call call);
const char *call_name(enum call call);
enum bluejay_collective call_collective(enum call call);

#endif
