/* A tool that wraps one wait, and leaves MPI_Init alone. Under another name it is a library that calls PMPI itself. */
#include <mpi.h>

#ifndef NAME
#define NAME MPI_Wait
#endif

int NAME(MPI_Request *request, MPI_Status *status);

int NAME(MPI_Request *request, MPI_Status *status)
{
    return PMPI_Wait(request, status);
}
