/*
 * MPI 4's functions, as a program declares them that is built once for several versions of an MPI: by weak symbols.
 * Where the MPI lacks them, they are libbluejay's.
 */
#ifndef NEWER_H
#define NEWER_H

#include <mpi.h>

#define WEAK __attribute__((weak))

#if MPI_VERSION < 4
/* clang-format off */
#define EVEN_SIDE(Buffer) Buffer, MPI_Count, MPI_Datatype
#define V_SIDE(Buffer) Buffer, const MPI_Count *, const MPI_Aint *, MPI_Datatype
#define W_SIDE(Buffer) Buffer, const MPI_Count *, const MPI_Aint *, const MPI_Datatype *
#define DECLARE(Started, Persistent, ...) \
    WEAK int MPI_##Started##_c(__VA_ARGS__, MPI_Comm, MPI_Request *); \
    WEAK int MPI_##Persistent##_init_c(__VA_ARGS__, MPI_Comm, MPI_Info, MPI_Request *);
#define DECLARE_ALLTOALL(form, SIDE) \
    DECLARE(Ialltoall##form, Alltoall##form, SIDE(const void *), SIDE(void *)) \
    WEAK int MPI_Alltoall##form##_c(SIDE(const void *), SIDE(void *), MPI_Comm);

DECLARE_ALLTOALL(, EVEN_SIDE)
DECLARE_ALLTOALL(v, V_SIDE)
DECLARE_ALLTOALL(w, W_SIDE)
DECLARE(Ibcast, Bcast, EVEN_SIDE(void *), int)
DECLARE(Iallgather, Allgather, EVEN_SIDE(const void *), EVEN_SIDE(void *))
DECLARE(Iallgatherv, Allgatherv, EVEN_SIDE(const void *), V_SIDE(void *))

WEAK int MPI_Send_c(EVEN_SIDE(const void *), int, int, MPI_Comm);
WEAK int MPI_Ssend_c(EVEN_SIDE(const void *), int, int, MPI_Comm);
WEAK int MPI_Recv_c(EVEN_SIDE(void *), int, int, MPI_Comm, MPI_Status *);
WEAK int MPI_Sendrecv_c(EVEN_SIDE(const void *), int, int, EVEN_SIDE(void *), int, int, MPI_Comm, MPI_Status *);
/* clang-format on */
#endif

#if MPI_VERSION * 10 + MPI_SUBVERSION < 41
WEAK int MPI_Request_get_status_all(int, const MPI_Request *, int *, MPI_Status *);
WEAK int MPI_Request_get_status_any(int, const MPI_Request *, int *, int *, MPI_Status *);
WEAK int MPI_Request_get_status_some(int, const MPI_Request *, int *, int *, MPI_Status *);
#endif

#endif
