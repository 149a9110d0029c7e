/* What is left to the host's MPI. The cases expect four ranks on two nodes, and this as BLUEJAY_THRESHOLD. */
#include "exchange.h"

enum {
    THRESHOLD_BYTES = 64 * KIB
};

static void run(MPI_Comm comm, enum call call, int block_bytes, bool stays_on_host)
{
    struct exchange exchange = exchange_even(comm, call, block_bytes, layout_basic(MPI_BYTE, 1));
    exchange.stays_on_host = stays_on_host;
    exchange_run(&exchange);
}

static void large_non_blocking_calls_are_offloaded(void)
{
    for (enum call call = IALLTOALL; call <= IALLTOALLW; call++) {
        run(MPI_COMM_WORLD, call, THRESHOLD_BYTES, false);
    }
}

static void a_small_call_stays_on_the_host(void)
{
    run(MPI_COMM_WORLD, IALLTOALL, THRESHOLD_BYTES - 1, true);
}

static void blocking_calls_stay_on_the_host(void)
{
    for (enum call call = ALLTOALL; call <= ALLTOALLW; call++) {
        run(MPI_COMM_WORLD, call, THRESHOLD_BYTES, true);
    }
}

static void a_communicator_within_one_node_stays_on_the_host(void)
{
    MPI_Comm node;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() / 2, 0, &node);
    run(node, IALLTOALL, THRESHOLD_BYTES, true);
    run(node, IALLTOALLV, THRESHOLD_BYTES, true);
    MPI_Comm_free(&node);
}

/* Rank 0's count is below the threshold, though its bytes are not. */
static void ranks_with_different_types_take_the_same_path(void)
{
    int ints = THRESHOLD_BYTES / (int)sizeof(int);
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, ints, layout_int());
    if (world_rank() == 0) {
        buffer_set_blocks(&exchange.send, ints / 16, layout_vector(16, 1, 2, layout_int()));
        buffer_set_blocks(&exchange.receive, ints / 16, layout_vector(4, 4, 5, layout_int()));
    }
    exchange_run(&exchange);
}

static int large_between_two_ranks(int from, int to)
{
    return from + to == world_size() - 1 && from * to == 0 ? THRESHOLD_BYTES : 0;
}

static void ranks_with_large_and_with_no_blocks_take_the_same_path(void)
{
    struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, IALLTOALLV, large_between_two_ranks, layout_int());
    exchange_run(&exchange);
}

static void calls_on_both_paths_are_in_flight_together(void)
{
    struct exchange exchanges[4];
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchanges[i] = exchange_even(MPI_COMM_WORLD, IALLTOALL, i % 2 == 0 ? 10 : THRESHOLD_BYTES, layout_int());
        exchanges[i].stays_on_host = i % 2 == 0;
        exchange_prepare(&exchanges[i]);
    }
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchange_post(&exchanges[i]);
    }
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchange_wait(&exchanges[i]);
        exchange_finish(&exchanges[i]);
    }
}

const struct test_case AUTO_CASES[] = {
    CASE(large_non_blocking_calls_are_offloaded),
    CASE(a_small_call_stays_on_the_host),
    CASE(blocking_calls_stay_on_the_host),
    CASE(a_communicator_within_one_node_stays_on_the_host),
    CASE(ranks_with_different_types_take_the_same_path),
    CASE(ranks_with_large_and_with_no_blocks_take_the_same_path),
    CASE(calls_on_both_paths_are_in_flight_together),
    {0},
};

static MPI_Comm join_rank_zero_to_the_rest(void)
{
    bool first = world_rank() == 0;
    MPI_Comm side;
    MPI_Comm inter;
    MPI_Comm_split(MPI_COMM_WORLD, first, 0, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, first ? 1 : 0, 0, &inter);
    MPI_Comm_free(&side);
    return inter;
}

static void an_intercommunicator_stays_on_the_host(void)
{
    MPI_Comm inter = join_rank_zero_to_the_rest();
    for (enum call call = 0; call < ALLTOALLS; call++) {
        run(inter, call, THRESHOLD_BYTES, true);
    }
    MPI_Comm_free(&inter);
}

static void a_merged_intercommunicator_is_offloaded(void)
{
    MPI_Comm inter = join_rank_zero_to_the_rest();
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, world_rank() == 0, &merged);
    run(merged, IALLTOALL, THRESHOLD_BYTES, false);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&inter);
}

const struct test_case INTERCOMMUNICATOR_CASES[] = {
    CASE(an_intercommunicator_stays_on_the_host),
    CASE(a_merged_intercommunicator_is_offloaded),
    {0},
};

static void all_six_calls_stay_on_the_host(void)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        run(MPI_COMM_WORLD, call, THRESHOLD_BYTES, true);
    }
}

static void memory_from_bluejay_alloc_works_without_servers(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, THRESHOLD_BYTES / 4, layout_int());
    exchange.stays_on_host = true;
    exchange.receive.memory = bluejay_alloc(MIB);
    REQUIRE(exchange.receive.memory != NULL);
    exchange_run(&exchange);
    bluejay_free(exchange.receive.memory);
}

/* For runs with no servers. */
const struct test_case HOST_CASES[] = {
    CASE(all_six_calls_stay_on_the_host),
    CASE(memory_from_bluejay_alloc_works_without_servers),
    {0},
};
