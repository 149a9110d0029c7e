/* Named as a component of Open MPI is. Like ROMIO, it posts by MPI's public names, and waits by the private ones. */
#include <mpi.h>

/* Returns the last rank's value. */
int component_share(int value)
{
    int ranks;
    MPI_Request request;
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Ibcast(&value, 1, MPI_INT, ranks - 1, MPI_COMM_WORLD, &request);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
    return value;
}
