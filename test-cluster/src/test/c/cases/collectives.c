/* Broadcasts and allgathers. */
#include "exchange.h"

#include <stdlib.h>

enum {
    CALLS_PAST_THE_WINDOW = 30300,
};

/* Below and above the size at which the servers regroup blocks, and several chunks. */
static const int COUNTS[] = {1, 2049, 100001};

static int uneven_count(int from, int to)
{
    (void)to;
    return from % 3 == 1 ? 0 : 1 + 7001 * from;
}

static void broadcast_from_every_root(MPI_Comm comm, int count, const struct layout *layout)
{
    struct exchange exchange = exchange_even(comm, IBCAST, count, layout);
    for (exchange.root = 0; exchange.root < exchange.peers; exchange.root++) {
        exchange_run(&exchange);
    }
}

static void run_apart_and_in_place(struct exchange exchange)
{
    exchange_run(&exchange);
    exchange.in_place = true;
    exchange_run(&exchange);
}

static void broadcasts_from_every_root(void)
{
    for (int i = 0; i < LENGTH(COUNTS); i++) {
        broadcast_from_every_root(MPI_COMM_WORLD, COUNTS[i], layout_int());
    }
}

static void a_broadcast_of_many_chunks(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IBCAST, 5 * MIB + 3, layout_basic(MPI_BYTE, 1));
    exchange.root = exchange.peers / 2;
    exchange_run(&exchange);
}

static void allgathers_of_several_sizes(void)
{
    for (int i = 0; i < LENGTH(COUNTS); i++) {
        run_apart_and_in_place(exchange_even(MPI_COMM_WORLD, IALLGATHER, COUNTS[i], layout_int()));
    }
}

static void allgathers_of_uneven_and_empty_blocks_in_any_order(void)
{
    struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, IALLGATHERV, uneven_count, layout_int());
    exchange.receive.gap = exchange.rank;
    if (exchange.rank % 2 == 0) {
        buffer_reverse(&exchange.receive);
    }
    run_apart_and_in_place(exchange);
}

static void broadcasts_and_allgathers_of_nothing(void)
{
    for (enum call call = IBCAST; call <= IALLGATHERV; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 0, layout_int());
        exchange_run(&exchange);
        exchange.null_buffers = true;
        exchange.root = exchange.peers - 1;
        exchange_run(&exchange);
        run_apart_and_in_place(exchange_even(MPI_COMM_WORLD, call, 5, layout_contiguous(0, layout_int())));
    }
}

/* Each holds six ints. */
static const struct layout *layout_of_six(int choice)
{
    switch (choice % 3) {
    case 0:
        return layout_contiguous(6, layout_int());
    case 1:
        return layout_vector(3, 2, 4, layout_int());
    default:
        return layout_indexed(6, (int[]){7, 1, 4, 2, -1, 5}, layout_int());
    }
}

static void ranks_and_sides_have_different_types(void)
{
    broadcast_from_every_root(MPI_COMM_WORLD, 700, layout_of_six(world_rank()));
    for (enum call call = IALLGATHER; call <= IALLGATHERV; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 700, layout_of_six(world_rank() + (int)call));
        buffer_set_layout(&exchange.send, layout_of_six(world_rank() / 2));
        run_apart_and_in_place(exchange);
    }
}

/* Elements are contiguous, but blocks are not adjacent. */
static void an_allgather_into_padded_elements(void)
{
    const struct layout *padded = layout_resized(layout_contiguous(30, layout_int()), 160);
    run_apart_and_in_place(exchange_even(MPI_COMM_WORLD, IALLGATHER, 1, padded));
}

/* In the reverse order of the world, so that a root's number is not its rank. */
static void broadcasts_and_allgathers_on_parts_of_the_world(void)
{
    const int colors[] = {world_rank() % 2, world_rank() < 2, world_rank()};
    for (int i = 0; i < LENGTH(colors); i++) {
        MPI_Comm part;
        MPI_Comm_split(MPI_COMM_WORLD, colors[i], -world_rank(), &part);
        broadcast_from_every_root(part, 5000, layout_int());
        run_apart_and_in_place(exchange_even(part, IALLGATHER, 5000, layout_int()));
        run_apart_and_in_place(exchange_uneven(part, IALLGATHERV, uneven_count, layout_int()));
        MPI_Comm_free(&part);
    }
}

static void different_collectives_outstanding_on_one_communicator(void)
{
    struct exchange exchanges[3 * NONBLOCKING_CALLS];
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchanges[i] =
            exchange_even(comm, NONBLOCKING[i % NONBLOCKING_CALLS], i % 5 < 2 ? 3 : 2000, layout_of_six(i / 2));
        exchanges[i].root = i / NONBLOCKING_CALLS % exchanges[i].peers;
        exchange_prepare(&exchanges[i]);
    }
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchange_post(&exchanges[i]);
    }
    MPI_Comm_free(&comm);
    layouts_free_types();
    for (int i = 0; i < LENGTH(exchanges); i++) {
        struct exchange *exchange = &exchanges[(LENGTH(exchanges) - 1 - i + world_rank()) % LENGTH(exchanges)];
        exchange_wait(exchange);
        exchange_finish(exchange);
    }
}

static void each_rank_in_turn_posts_a_broadcast_last(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IBCAST, 20000, layout_int());
    for (int late = 0; late < exchange.peers; late++) {
        exchange_prepare(&exchange);
        for (int turn = 0; turn < 2; turn++) {
            if (turn == (exchange.rank == late)) {
                exchange_post(&exchange);
            }
            PMPI_Barrier(MPI_COMM_WORLD);
        }
        exchange_wait(&exchange);
        exchange_finish(&exchange);
    }
}

const struct test_case COLLECTIVES_CASES[] = {
    CASE(broadcasts_from_every_root),
    CASE(a_broadcast_of_many_chunks),
    CASE(allgathers_of_several_sizes),
    CASE(allgathers_of_uneven_and_empty_blocks_in_any_order),
    CASE(broadcasts_and_allgathers_of_nothing),
    CASE(ranks_and_sides_have_different_types),
    CASE(an_allgather_into_padded_elements),
    CASE(broadcasts_and_allgathers_on_parts_of_the_world),
    CASE(different_collectives_outstanding_on_one_communicator),
    CASE(each_rank_in_turn_posts_a_broadcast_last),
    {0},
};

/* Rank 0 posts all before any other rank begins, so its last calls, and its starts, wait on the host. */
static void calls_and_starts_that_are_held_back(void)
{
    struct exchange *exchanges = calloc(CALLS_PAST_THE_WINDOW, sizeof *exchanges);
    REQUIRE(exchanges != NULL);
    const struct layout *layouts[] = {layout_of_six(0), layout_of_six(1)};
    for (int i = 0; i < CALLS_PAST_THE_WINDOW; i++) {
        exchanges[i] = exchange_even(MPI_COMM_WORLD, IBCAST + i % 3, 2, layouts[i % 2]);
        exchanges[i].in_place |= i % 5 == 0;
        exchanges[i].root = i % 7 % exchanges[i].peers;
        if (i % 101 == 0) {
            exchange_init(&exchanges[i]);
        }
        exchange_fill(&exchanges[i], i);
    }
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < CALLS_PAST_THE_WINDOW && turn == (world_rank() != 0); i++) {
            exchange_post(&exchanges[i]);
        }
        PMPI_Barrier(MPI_COMM_WORLD);
    }
    for (int i = 0; i < CALLS_PAST_THE_WINDOW; i++) {
        exchange_wait(&exchanges[i]);
        exchange_finish(&exchanges[i]);
        exchange_free(&exchanges[i]);
    }
    free(exchanges);
}

const struct test_case HELD_CASES[] = {
    CASE(calls_and_starts_that_are_held_back),
    {0},
};
