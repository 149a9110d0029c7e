/* Calls complete whatever else the program does, or does not do, while they are in flight. */
#include "exchange.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OUTSTANDING_CALLS = 5000,
    LARGE_MESSAGE_BYTES = 4 * MIB, /* far past the size that Open MPI sends without the receiver's help */
    NAP_US = 10000,
};

static MPI_Comm duplicate_world(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    return comm;
}

static void communicator_types_and_counts_freed_right_after_the_call(void)
{
    for (int round = 0; round < 30; round++) {
        MPI_Comm comm = duplicate_world();
        struct exchange exchange = exchange_even(comm, round % 3, 500, layout_vector(3, 2, 4, layout_int()));
        if (round % 2 == 1) {
            exchange_run(&exchange);
        }
        exchange_prepare(&exchange);
        exchange_post(&exchange);
        MPI_Comm_free(&comm);
        layouts_free_types();
        exchange_drop_arguments(&exchange);
        CHECK(comm == MPI_COMM_NULL, "MPI_Comm_free left its handle");
        exchange_wait(&exchange);
        exchange_finish(&exchange);
    }
}

static void two_communicators_started_in_opposite_orders(void)
{
    MPI_Comm comms[] = {duplicate_world(), duplicate_world()};
    struct exchange exchanges[] = {exchange_even(comms[0], IALLTOALL, 50000, layout_int()),
                                   exchange_even(comms[1], IALLTOALL, 50000, layout_int())};
    for (int round = 0; round < 4; round++) {
        int first = (world_rank() + round) % 2;
        exchange_prepare(&exchanges[0]);
        exchange_prepare(&exchanges[1]);
        exchange_post(&exchanges[first]);
        exchange_post(&exchanges[1 - first]);
        exchange_wait(&exchanges[first]);
        exchange_wait(&exchanges[1 - first]);
        exchange_finish(&exchanges[0]);
        exchange_finish(&exchanges[1]);
    }
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
}

static void a_call_that_is_not_ready_holds_up_no_other(void)
{
    MPI_Comm comm = duplicate_world();
    struct exchange late = exchange_even(comm, IALLTOALL, 100, layout_int());
    struct exchange prompt = exchange_even(MPI_COMM_WORLD, ALLTOALL, 100, layout_int());
    exchange_prepare(&late);
    if (world_rank() != 0) {
        exchange_post(&late);
    }
    exchange_run(&prompt);
    if (world_rank() == 0) {
        exchange_post(&late);
    }
    exchange_wait(&late);
    exchange_finish(&late);
    MPI_Comm_free(&comm);
}

/* The last rank posts nothing until the others have posted everything, so no queue can drain in between. */
static void more_calls_outstanding_than_any_queue_holds(void)
{
    struct exchange *exchanges = calloc(OUTSTANDING_CALLS, sizeof *exchanges);
    REQUIRE(exchanges != NULL);
    const struct layout *layout = layout_int();
    for (int i = 0; i < OUTSTANDING_CALLS; i++) {
        exchanges[i] = exchange_even(MPI_COMM_WORLD, i % 3, 4, layout);
        exchange_prepare(&exchanges[i]);
    }
    bool last = world_rank() == world_size() - 1;
    if (last) {
        PMPI_Barrier(MPI_COMM_WORLD);
    }
    for (int i = 0; i < OUTSTANDING_CALLS; i++) {
        exchange_post(&exchanges[i]);
    }
    if (!last) {
        PMPI_Barrier(MPI_COMM_WORLD);
    }
    for (int i = OUTSTANDING_CALLS - 1; i >= 0; i--) {
        exchange_wait(&exchanges[i]);
        exchange_finish(&exchanges[i]);
    }
    free(exchanges);
}

static void a_large_message_advances_while_its_receiver_waits_on_the_alltoall(void)
{
    char *message = calloc(LARGE_MESSAGE_BYTES, 1);
    REQUIRE(message != NULL);
    int rank = world_rank();
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 100, layout_int());
        exchange_prepare(&exchange);
        MPI_Request receive = MPI_REQUEST_NULL;
        if (rank == 0) {
            MPI_Irecv(message, LARGE_MESSAGE_BYTES, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &receive);
        } else if (rank == 1) {
            message[LARGE_MESSAGE_BYTES - 1] = (char)(1 + call);
            MPI_Ssend(message, LARGE_MESSAGE_BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        }
        exchange_post(&exchange);
        exchange_wait(&exchange);
        exchange_finish(&exchange);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
        CHECK(rank != 0 || message[LARGE_MESSAGE_BYTES - 1] == (char)(1 + call), "the large message is wrong");
    }
    free(message);
}

static int open_shared_file(void)
{
    char path[PATH_MAX];
    make_shared_file(path);
    int file = open(path, O_WRONLY | O_APPEND);
    REQUIRE(file >= 0);
    PMPI_Barrier(MPI_COMM_WORLD);
    unlink(path);
    return file;
}

/*
 * If the data needed a call on any rank, this would last until the case's deadline. Each adds a byte to a file once it
 * has its data, as a broadcast's root does from the start, and none calls MPI until all have.
 */
static void sleep_until_arrival(struct exchange *exchange)
{
    int arrivals = open_shared_file();
    exchange_prepare(exchange);
    exchange_post(exchange);
    while (!exchange_has_arrived(exchange)) {
        usleep(NAP_US);
    }
    REQUIRE(write(arrivals, "", 1) == 1);
    while (lseek(arrivals, 0, SEEK_END) < exchange->peers) {
        usleep(NAP_US);
    }
    close(arrivals);
    exchange_wait(exchange);
    exchange_finish(exchange);
}

static void data_arrives_while_the_program_sleeps(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, NONBLOCKING[i], 64 * KIB, layout_int());
        sleep_until_arrival(&exchange);
    }
}

/* The first start describes the request, and the second repeats it. */
static void data_of_persistent_requests_arrives_while_the_program_sleeps(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, NONBLOCKING[i], 8 * KIB, layout_int());
        exchange.root = exchange.peers - 1;
        exchange_init(&exchange);
        sleep_until_arrival(&exchange);
        sleep_until_arrival(&exchange);
        exchange_free(&exchange);
    }
}

static void data_arrives_during_sleep_on_a_new_communicator(void)
{
    MPI_Comm comm = duplicate_world();
    struct exchange exchange = exchange_even(comm, IALLTOALL, 32 * KIB, layout_contiguous(2, layout_int()));
    sleep_until_arrival(&exchange);
    MPI_Comm_free(&comm);
}

const struct test_case PROGRESS_CASES[] = {
    CASE(communicator_types_and_counts_freed_right_after_the_call),
    CASE(two_communicators_started_in_opposite_orders),
    CASE(a_call_that_is_not_ready_holds_up_no_other),
    CASE(more_calls_outstanding_than_any_queue_holds),
    CASE(a_large_message_advances_while_its_receiver_waits_on_the_alltoall),
    {0},
};

const struct test_case ARRIVAL_CASES[] = {
    CASE(data_arrives_while_the_program_sleeps),
    CASE(data_of_persistent_requests_arrives_while_the_program_sleeps),
    CASE(data_arrives_during_sleep_on_a_new_communicator),
    {0},
};
