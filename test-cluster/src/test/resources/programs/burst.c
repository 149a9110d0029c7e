/* Posts four alltoalls, and then waits for each and sleeps 50 ms. Rank 1 comes 400 ms late, so rank 0's first wait is
 * long. */
#include <mpi.h>
#include <unistd.h>

enum {
    CALLS = 4,
    RANKS = 2
};

int main(int argc, char **argv)
{
    int rank = 0;
    int sent[RANKS] = {0};
    int received[CALLS][RANKS];
    MPI_Request requests[CALLS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < CALLS; i++) {
        if (rank == 1 && i == 0) {
            MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            usleep(400000);
        }
        MPI_Ialltoall(sent, 1, MPI_INT, received[i], 1, MPI_INT, MPI_COMM_WORLD, &requests[i]);
    }
    if (rank == 0) {
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    for (int i = 0; i < CALLS; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        usleep(50000);
    }
    return MPI_Finalize();
}
