/*
 * Makes one alltoall and checks it. Each rank then prints its number, that of its program, the name of its folder, the
 * variable WORD, its first argument, its host and its servers.
 */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_RANKS = 16
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value == NULL ? "unset" : value;
}

int main(int argc, char **argv)
{
    int rank, ranks, found, *program;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &program, &found);

    int sent[MOST_RANKS], received[MOST_RANKS];
    for (int peer = 0; peer < ranks; peer++) {
        sent[peer] = rank * ranks + peer;
    }
    MPI_Request request;
    MPI_Ialltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int peer = 0; peer < ranks; peer++) {
        if (received[peer] != peer * ranks + rank) {
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }

    char folder[PATH_MAX], host[HOST_NAME_MAX + 1];
    gethostname(host, sizeof host);
    dprintf(STDOUT_FILENO, "%d %d %s %s %s %s %s\n", rank, found ? *program : 0,
            strrchr(getcwd(folder, sizeof folder), '/') + 1, variable("WORD"), argc > 1 ? argv[1] : "-", host,
            variable("BLUEJAY_SERVERS"));
    MPI_Finalize();
    return 0;
}
