/*
 * Transposes a square matrix whose rows are spread over the ranks. It is plain MPI.
 *
 *     mpicc transpose.c -o transpose
 *     bluejay run -n 4 -- ./transpose
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Each rank holds this many rows, and so sends every rank a square tile of this width. */
#define TILE 512

typedef double tile[TILE][TILE];

static double element(int row, int column)
{
    return 1 + row * 1e6 + column;
}

/* Tile t holds this rank's rows of columns t * TILE and on, already transposed. */
static void fill(tile *tiles, int rank, int width)
{
    for (int row = 0; row < TILE; row++) {
        for (int column = 0; column < width; column++) {
            tiles[column / TILE][column % TILE][row] = element(rank * TILE + row, column);
        }
    }
}

static int is_transposed(tile *tiles, int rank, int width)
{
    for (int row = 0; row < TILE; row++) {
        for (int column = 0; column < width; column++) {
            if (tiles[column / TILE][row][column % TILE] != element(column, rank * TILE + row)) {
                return 0;
            }
        }
    }
    return 1;
}

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int width = TILE * ranks;
    tile *send = malloc(ranks * sizeof(tile));
    tile *receive = malloc(ranks * sizeof(tile));
    if (send == NULL || receive == NULL) {
        perror("malloc");
        exit(EXIT_FAILURE);
    }
    fill(send, rank, width);

    MPI_Request request;
    MPI_Ialltoall(send, TILE * TILE, MPI_DOUBLE, receive, TILE * TILE, MPI_DOUBLE, MPI_COMM_WORLD, &request);
    /* A real program computes here, while the tiles travel. */
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    int right = is_transposed(receive, rank, width);
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("Transposed a %d x %d matrix: right on %d of %d ranks.\n", width, width, right, ranks);
    }
    free(receive);
    free(send);
    MPI_Finalize();
    return right == ranks ? EXIT_SUCCESS : EXIT_FAILURE;
}
