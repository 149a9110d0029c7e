/*
 * A loop that computes while an alltoall is under way. Plain MPI: it knows nothing of Bluejay.
 * Usage: overlap [STEPS]
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_VALUES = 1 << 17,
    DEFAULT_STEPS = 150,
    TERMS = 5000000,
};

static double value(long step, int from, int to, int index)
{
    return ((double)step * 1000 + from) * 1000 + to + (double)index / BLOCK_VALUES;
}

/* Stands for the part of a step that needs nothing from other ranks. */
static double compute(double x)
{
    for (int term = 0; term < TERMS; term++) {
        x = 3.9 * x * (1 - x);
    }
    return x;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_STEPS;
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double(*send)[BLOCK_VALUES] = malloc(2 * (size_t)ranks * sizeof *send);
    if (send == NULL) {
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    double(*receive)[BLOCK_VALUES] = send + ranks;

    volatile double state = 0.5;
    int right = 1;
    double start = MPI_Wtime();
    for (long step = 0; step < steps; step++) {
        for (int peer = 0; peer < ranks; peer++) {
            for (int i = 0; i < BLOCK_VALUES; i++) {
                send[peer][i] = value(step, rank, peer, i);
            }
        }
        MPI_Request request;
        MPI_Ialltoall(send, BLOCK_VALUES, MPI_DOUBLE, receive, BLOCK_VALUES, MPI_DOUBLE, MPI_COMM_WORLD, &request);
        state = compute(state);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int peer = 0; peer < ranks; peer++) {
            for (int i = 0; i < BLOCK_VALUES; i++) {
                right &= receive[peer][i] == value(step, peer, rank, i);
            }
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%ld steps in %.1f s: right on %d of %d ranks.\n", steps, MPI_Wtime() - start, right, ranks);
    }
    free(send);
    MPI_Finalize();
    return right != ranks;
}
