/*
 * Usage: outstanding CALLS [pause]. Posts that many tiny alltoalls, each with buffers of its own, and frees their
 * communicator and datatype. The last rank posts none until it has finished a call on another communicator, which the
 * others post after all of theirs. So nothing can drain meanwhile, and that call must overtake. With `pause`, rank 0
 * then reads a line.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank;
static int ranks;
static MPI_Datatype first_of_two;

static int value(int call, int sender, int receiver)
{
    return (call * ranks + sender) * ranks + receiver;
}

/* Every 16th call is in place, with a type that must be packed. Each call has room for that. */
static int stride_of(int call)
{
    return call % 16 == 0 ? 2 : 1;
}

static void post(int call, int *all_sent, int *all_received, MPI_Comm comm, MPI_Request *request)
{
    int *received = &all_received[call * 2 * ranks];
    int *sent = stride_of(call) == 2 ? received : &all_sent[call * ranks];
    for (int peer = 0; peer < ranks; peer++) {
        sent[peer * stride_of(call)] = value(call, rank, peer);
    }
    MPI_Datatype type = sent == received ? first_of_two : MPI_INT;
    MPI_Ialltoall(sent == received ? MPI_IN_PLACE : sent, 1, type, received, 1, type, comm, request);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int calls = atoi(argv[1]);
    int *sent = calloc((size_t)(calls + 1) * ranks, sizeof *sent);
    int *received = calloc((size_t)(calls + 1) * 2 * ranks, sizeof *received);
    MPI_Request *requests = calloc(calls + 1, sizeof(MPI_Request));
    MPI_Comm crowded;
    MPI_Comm_dup(MPI_COMM_WORLD, &crowded);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &first_of_two);
    MPI_Type_commit(&first_of_two);

    int early_calls = rank == ranks - 1 ? 0 : calls;
    for (int call = 0; call < early_calls; call++) {
        post(call, sent, received, crowded, &requests[call]);
    }
    post(calls, sent, received, MPI_COMM_WORLD, &requests[calls]);
    MPI_Wait(&requests[calls], MPI_STATUS_IGNORE);
    if (argc > 2 && rank == 0) {
        puts("paused");
        fflush(stdout);
        getchar();
    }
    for (int call = early_calls; call < calls; call++) {
        post(call, sent, received, crowded, &requests[call]);
    }
    MPI_Comm_free(&crowded);
    MPI_Type_free(&first_of_two);
    for (int call = 0; call < calls; call++) {
        MPI_Wait(&requests[call], MPI_STATUS_IGNORE);
    }

    int wrong = 0;
    for (int call = 0; call <= calls; call++) {
        for (int peer = 0; peer < ranks; peer++) {
            wrong += received[call * 2 * ranks + peer * stride_of(call)] != value(call, peer, rank);
        }
    }
    printf("rank %d: %d wrong\n", rank, wrong);
    MPI_Finalize();
    return wrong > 0;
}
