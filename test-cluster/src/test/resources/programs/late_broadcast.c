/* An alltoall, two allgathers and a broadcast. Rank 0 prints "holding", and posts the last only once it has input. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_INTS = 65536
};

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int *sent = calloc(ranks, BLOCK_INTS * sizeof(int));
    int *received = calloc(ranks, BLOCK_INTS * sizeof(int));
    MPI_Request request;
    MPI_Ialltoall(sent, BLOCK_INTS, MPI_INT, received, BLOCK_INTS, MPI_INT, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int call = 0; call < 2; call++) {
        MPI_Iallgather(sent, BLOCK_INTS, MPI_INT, received, BLOCK_INTS, MPI_INT, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (rank != 0) {
        MPI_Ibcast(sent, BLOCK_INTS, MPI_INT, 0, MPI_COMM_WORLD, &request);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        puts("holding");
        fflush(stdout);
        getchar();
        MPI_Ibcast(sent, BLOCK_INTS, MPI_INT, 0, MPI_COMM_WORLD, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
