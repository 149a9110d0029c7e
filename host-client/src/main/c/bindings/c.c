/* The C entry points, which C++ and mpi4py use too. */
#include "hostmpi/hostmpi.h"
#include "offload/init.h"
#include "offload/offload.h"

static int start_after(int status)
{
    if (status == MPI_SUCCESS) {
        bj_lifecycle_start();
    }
    return status;
}

int MPI_Init(int *argc, char ***argv)
{
    bj_mpi_load();
    return start_after(bj_mpi.Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    bj_mpi_load();
    return start_after(bj_mpi.Init_thread(argc, argv, required, provided));
}

int MPI_Comm_free(MPI_Comm *comm)
{
    bj_mpi_load();
    if (!bj_offload_is_active() || comm == NULL || !bj_offload_try_comm_free(*comm)) {
        return bj_mpi.Comm_free(comm);
    }
    *comm = bj_mpi.comm_null;
    return MPI_SUCCESS;
}

static struct bj_side even(const void *buffer, int count, MPI_Datatype type)
{
    return (struct bj_side){.buffer = buffer, .count = count, .type = type};
}

static struct bj_side v(const void *buffer, const int *counts, const int *displacements, MPI_Datatype type)
{
    return (struct bj_side){.buffer = buffer, .counts = counts, .displacements = displacements, .type = type};
}

static struct bj_side w(const void *buffer, const int *counts, const int *displacements, const MPI_Datatype *types)
{
    return (struct bj_side){.buffer = buffer, .counts = counts, .displacements = displacements, .types = types};
}

/* `request` is NULL for a blocking call. */
static bool offloads(enum bj_form form, struct bj_side send, struct bj_side receive, MPI_Comm comm,
                     MPI_Request *request, int *status)
{
    bj_mpi_load();
    struct bj_call call = {.form = form, .send = send, .receive = receive, .comm = comm, .request = request};
    return bj_offload_try_alltoall(&call, status);
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
                 MPI_Datatype recvtype, MPI_Comm comm)
{
    int status = MPI_SUCCESS;
    if (offloads(BJ_FORM_EVEN, even(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype), comm, NULL,
                 &status)) {
        return status;
    }
    return bj_mpi.Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Ialltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
                  MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    int status = MPI_SUCCESS;
    if (offloads(BJ_FORM_EVEN, even(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype), comm, request,
                 &status)) {
        return status;
    }
    return bj_mpi.Ialltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm, request);
}

int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype,
                  void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm)
{
    int status = MPI_SUCCESS;
    if (offloads(BJ_FORM_V, v(sendbuf, sendcounts, sdispls, sendtype), v(recvbuf, recvcounts, rdispls, recvtype), comm,
                 NULL, &status)) {
        return status;
    }
    return bj_mpi.Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm);
}

int MPI_Ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype,
                   void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                   MPI_Request *request)
{
    int status = MPI_SUCCESS;
    if (offloads(BJ_FORM_V, v(sendbuf, sendcounts, sdispls, sendtype), v(recvbuf, recvcounts, rdispls, recvtype), comm,
                 request, &status)) {
        return status;
    }
    return bj_mpi.Ialltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm,
                             request);
}

int MPI_Alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[], const MPI_Datatype sendtypes[],
                  void *recvbuf, const int recvcounts[], const int rdispls[], const MPI_Datatype recvtypes[],
                  MPI_Comm comm)
{
    int status = MPI_SUCCESS;
    if (offloads(BJ_FORM_W, w(sendbuf, sendcounts, sdispls, sendtypes), w(recvbuf, recvcounts, rdispls, recvtypes),
                 comm, NULL, &status)) {
        return status;
    }
    return bj_mpi.Alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm);
}

int MPI_Ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[], const MPI_Datatype sendtypes[],
                   void *recvbuf, const int recvcounts[], const int rdispls[], const MPI_Datatype recvtypes[],
                   MPI_Comm comm, MPI_Request *request)
{
    int status = MPI_SUCCESS;
    if (offloads(BJ_FORM_W, w(sendbuf, sendcounts, sdispls, sendtypes), w(recvbuf, recvcounts, rdispls, recvtypes),
                 comm, request, &status)) {
        return status;
    }
    return bj_mpi.Ialltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm,
                             request);
}
