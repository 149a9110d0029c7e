/* A wrapper that is linked into the program, and leaves MPI_Init alone. */
#include <mpi.h>

int MPI_Ialltoall(const void *send, int send_count, MPI_Datatype send_type, void *receive, int receive_count,
                  MPI_Datatype receive_type, MPI_Comm comm, MPI_Request *request)
{
    return PMPI_Ialltoall(send, send_count, send_type, receive, receive_count, receive_type, comm, request);
}
