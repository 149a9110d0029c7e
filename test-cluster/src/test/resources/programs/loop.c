/*
 * Usage: loop CALLS WORK_MS STATUS [wait|block]
 *
 * Makes alltoalls of 256 KiB blocks, sleeps between each post and its wait, checks what arrives, and exits with STATUS.
 * With `wait` it sleeps after the wait, and with `block` after MPI_Alltoall. With CALLS -1 it goes on until rank 0 has
 * input. Rank 0 prints "running" after the first call, and "right" at the end.
 */
#include <mpi.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK_INTS = 65536
};

static int rank, ranks;

static int value(int call, int from, int to)
{
    return (call * ranks + from) * ranks + to;
}

static int is_over(int call, int calls)
{
    if (calls >= 0) {
        return call == calls;
    }
    int has_input = rank == 0 && poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
    MPI_Bcast(&has_input, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return has_input;
}

void exchange(const int *sent, int *received, int work_ms, const char *habit)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (strcmp(habit, "block") == 0) {
        MPI_Alltoall(sent, BLOCK_INTS, MPI_INT, received, BLOCK_INTS, MPI_INT, MPI_COMM_WORLD);
    } else {
        MPI_Ialltoall(sent, BLOCK_INTS, MPI_INT, received, BLOCK_INTS, MPI_INT, MPI_COMM_WORLD, &request);
    }
    if (strcmp(habit, "wait") == 0) {
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    usleep(work_ms * 1000);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    setvbuf(stdout, NULL, _IOLBF, 0);
    int *sent = calloc(ranks, BLOCK_INTS * sizeof(int));
    int *received = calloc(ranks, BLOCK_INTS * sizeof(int));
    for (int call = 0; !is_over(call, atoi(argv[1])); call++) {
        for (int i = 0; i < ranks * BLOCK_INTS; i++) {
            sent[i] = value(call, rank, i / BLOCK_INTS);
        }
        exchange(sent, received, atoi(argv[2]), argc > 4 ? argv[4] : "");
        for (int i = 0; i < ranks * BLOCK_INTS; i++) {
            if (received[i] != value(call, i / BLOCK_INTS, rank)) {
                MPI_Abort(MPI_COMM_WORLD, 99);
            }
        }
        if (call == 0 && rank == 0) {
            puts("running");
        }
    }
    MPI_Finalize();
    if (rank == 0) {
        puts("right");
    }
    return rank == 0 ? atoi(argv[3]) : 0;
}
