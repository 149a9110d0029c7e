/* The requests that a call of the program names, in C or in Fortran. */
#ifndef BJ_HANDLES_H
#define BJ_HANDLES_H

#include "hostmpi/hostmpi.h"

struct bj_handles {
    void *array; /* may be NULL, which is MPI's to refuse */
    int count;
    bool in_fortran;
};

static inline int bj_handles_count(struct bj_handles handles)
{
    return handles.array != NULL ? handles.count : 0;
}

static inline size_t bj_handles_bytes_each(struct bj_handles handles)
{
    return handles.in_fortran ? sizeof(MPI_Fint) : sizeof(MPI_Request);
}

static inline MPI_Request bj_handles_get(struct bj_handles handles, int index)
{
    return handles.in_fortran ? bj_mpi.Request_f2c(((const MPI_Fint *)handles.array)[index])
                              : ((const MPI_Request *)handles.array)[index];
}

static inline void bj_handles_set(struct bj_handles handles, int index, MPI_Request request)
{
    if (handles.in_fortran) {
        ((MPI_Fint *)handles.array)[index] = bj_mpi.Request_c2f(request);
    } else {
        ((MPI_Request *)handles.array)[index] = request;
    }
}

#endif
