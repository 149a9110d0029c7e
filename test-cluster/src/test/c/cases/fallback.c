/* Calls that the servers cannot finish, in `auto` with BLUEJAY_THRESHOLD=0. The program sees only success. */
#include "errors.h"
#include "exchange.h"

#include <stdio.h>

enum {
    IN_FLIGHT = 12,
    CALLS_AFTER_LOSS = 20,
};

static struct exchange either_way(MPI_Comm comm, enum call call, int count, const struct layout *layout)
{
    struct exchange exchange = exchange_even(comm, call, count, layout);
    exchange.takes_either_way = true;
    return exchange;
}

static void check_redone(uint64_t offloaded_before)
{
    CHECK(bluejay_last_call_offloaded(), "the call was not given to the servers");
    CHECK(bluejay_counter(BLUEJAY_COUNTER_OFFLOADED) == offloaded_before, "the call counts as offloaded");
}

static void calls_in_place_are_offloaded_from_a_copy(void)
{
    for (enum call call = IALLTOALL; call <= IALLTOALLW; call++) {
        struct exchange exchange =
            exchange_even(MPI_COMM_WORLD, call, 20000, layout_vector(2, 1, 1 + (int)call % 2, layout_int()));
        exchange.in_place = true;
        exchange_run(&exchange);
    }
}

static void receive_counts_that_are_upper_bounds_work(void)
{
    int send[MAX_PEERS][2];
    int receive[MAX_PEERS][2];
    int send_counts[MAX_PEERS];
    int receive_counts[MAX_PEERS];
    int displacements[MAX_PEERS];
    for (int peer = 0; peer < world_size(); peer++) {
        send[peer][0] = 100 * world_rank() + peer;
        receive[peer][0] = receive[peer][1] = -1;
        send_counts[peer] = 1;
        receive_counts[peer] = peer == world_rank() ? 1 : 2;
        displacements[peer] = 2 * peer;
    }
    uint64_t before = bluejay_counter(BLUEJAY_COUNTER_OFFLOADED);
    MPI_Request request;
    MPI_Ialltoallv(send, send_counts, displacements, MPI_INT, receive, receive_counts, displacements, MPI_INT,
                   MPI_COMM_WORLD, &request);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Ialltoallv. */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_redone(before);
    for (int peer = 0; peer < world_size(); peer++) {
        CHECK(receive[peer][0] == 100 * peer + world_rank() && receive[peer][1] == -1, "block %d is wrong", peer);
    }
    struct exchange next = exchange_even(MPI_COMM_WORLD, IALLTOALL, 10, layout_int());
    exchange_run(&next);
}

static void a_block_that_is_too_long_fails_on_its_receiver(void)
{
    MPI_Comm comm = errors_start();
    struct exchange exchange = exchange_even(comm, IALLTOALLV, 100, layout_int());
    exchange.receive.block[0].count -= world_rank() == 1;
    exchange_prepare(&exchange);
    int class = error_class(exchange_try(&exchange));
    CHECK(class == (world_rank() == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS), "the class is %s", error_text(class).text);
    exchange_finish_failed(&exchange);
    errors_stop(&comm);
}

static void one_ranks_bad_argument_still_fails_the_call_on_all(void)
{
    MPI_Comm comm = errors_start();
    int send[MAX_PEERS] = {0};
    int receive[MAX_PEERS];
    MPI_Request request = MPI_REQUEST_NULL;
    int code = MPI_Ialltoall(send, world_rank() == 1 ? -1 : 1, MPI_INT, receive, 1, MPI_INT, comm, &request);
    int class = error_class(code != MPI_SUCCESS ? code : MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK(class == (world_rank() == 1 ? MPI_ERR_COUNT : MPI_ERR_ARG), "the class is %s", error_text(class).text);
    /* Under MPICH, rank 1 could not answer the others from inside the blocking collective that comes next. */
    MPI_Ibarrier(comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    struct exchange next = exchange_even(comm, IALLTOALL, 10, layout_int());
    exchange_run(&next);
    errors_stop(&comm);
}

/* Under MPICH the library waits by testing, and MPICH's own MPI_Testall fails for such a request. */
static void waitall_takes_a_persistent_collective_of_the_hosts(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_SELF, IBCAST, 10, layout_int());
    exchange.stays_on_host = true;
    exchange_init(&exchange);
    exchange_prepare(&exchange);
    exchange_post(&exchange);
    MPI_Request requests[] = {MPI_REQUEST_NULL, exchange.request};
    MPI_Status statuses[] = {{.MPI_TAG = 1}, {0}};
    CHECK(MPI_Waitall(2, requests, statuses) == MPI_SUCCESS, "MPI_Waitall failed");
    CHECK(statuses[0].MPI_TAG == MPI_ANY_TAG, "a null request's status is not empty");
    exchange_finish(&exchange);
    exchange_free(&exchange);
}

const struct test_case REJECTIONS_CASES[] = {
    CASE(waitall_takes_a_persistent_collective_of_the_hosts), CASE(calls_in_place_are_offloaded_from_a_copy),
    CASE(receive_counts_that_are_upper_bounds_work),          CASE(a_block_that_is_too_long_fails_on_its_receiver),
    CASE(one_ranks_bad_argument_still_fails_the_call_on_all), {0},
};

/* The test takes a server away meanwhile, and then writes a line to rank 0. */
static void pause_for_loss(void)
{
    if (world_rank() == 0) {
        char line[8];
        puts("paused");
        REQUIRE(fgets(line, sizeof line, stdin) != NULL);
    }
}

static struct exchange persistent[NONBLOCKING_CALLS];

/* No case frees their type, which is predefined. */
static void persistent_requests_are_offloaded_before_the_loss(void)
{
    static struct layout layout;
    layout = *layout_int();
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        persistent[i] = exchange_even(MPI_COMM_WORLD, NONBLOCKING[i], 9000, &layout);
        persistent[i].in_place |= NONBLOCKING[i] == IALLTOALL || NONBLOCKING[i] == IALLGATHER;
        exchange_init(&persistent[i]);
        exchange_run(&persistent[i]);
        persistent[i].takes_either_way = true;
    }
}

/* Rank 0 posts only after the loss, so the others' calls are open across it, on communicators that they have freed. */
static void calls_that_are_open_at_a_loss_finish(void)
{
    struct exchange exchanges[IN_FLIGHT];
    MPI_Comm comms[2];
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &comms[1]);
    for (int i = 0; i < IN_FLIGHT; i++) {
        exchanges[i] = either_way(i < 2 ? comms[i] : MPI_COMM_WORLD, NONBLOCKING[i % NONBLOCKING_CALLS], 9000,
                                  layout_vector(2, 1, 1 + (i + i / NONBLOCKING_CALLS) % 2, layout_int()));
        exchanges[i].in_place |= i >= NONBLOCKING_CALLS && i != NONBLOCKING_CALLS + 2;
        exchanges[i].root = i % exchanges[i].peers;
        exchange_prepare(&exchanges[i]);
    }
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        exchange_prepare(&persistent[i]);
    }
    pause_for_loss();
    for (int i = 0; i < IN_FLIGHT; i++) {
        exchange_post(&exchanges[i]);
    }
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        exchange_post(&persistent[i]);
    }
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
    layouts_free_types();
    for (int i = 0; i < IN_FLIGHT; i++) {
        exchange_wait(&exchanges[i]);
        exchange_finish(&exchanges[i]);
    }
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        exchange_wait(&persistent[i]);
        exchange_finish(&persistent[i]);
    }
}

static void later_calls_go_straight_to_the_host(void)
{
    for (int round = 0; round < CALLS_AFTER_LOSS; round++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        struct exchange exchange =
            exchange_even(round % 2 == 0 ? comm : MPI_COMM_WORLD, round % CALLS, 100, layout_int());
        exchange.stays_on_host = true;
        exchange_run(&exchange);
        MPI_Comm_free(&comm);
    }
}

static void later_starts_go_straight_to_the_host(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        persistent[i].takes_either_way = false;
        persistent[i].stays_on_host = true;
        exchange_run(&persistent[i]);
        exchange_run(&persistent[i]);
        exchange_free(&persistent[i]);
    }
}

const struct test_case LOSS_CASES[] = {
    CASE(calls_in_place_are_offloaded_from_a_copy), CASE(persistent_requests_are_offloaded_before_the_loss),
    CASE(calls_that_are_open_at_a_loss_finish),     CASE(later_calls_go_straight_to_the_host),
    CASE(later_starts_go_straight_to_the_host),     {0},
};
