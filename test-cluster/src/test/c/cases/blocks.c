/* Counts, displacements and communicators. */
#include "exchange.h"

static const enum call UNEVEN_CALLS[] = {IALLTOALLV, IALLTOALLW, ALLTOALLV, ALLTOALLW};

static int rising(int from, int to)
{
    return 1 + 700 * from + 31 * to;
}

static int often_zero(int from, int to)
{
    return (from + 2 * to) % 3 == 0 ? 0 : rising(from, to);
}

static int none_for_odd_ranks(int from, int to)
{
    return from % 2 == 1 || to % 2 == 1 ? 0 : rising(from, to);
}

static int only_to_last_rank(int from, int to)
{
    return to == world_size() - 1 ? rising(from, to) : 0;
}

/* In place, a rank receives from each peer as much as it sends there. Some blocks take several chunks. */
static int symmetric(int from, int to)
{
    return (from + to) % 3 == 1 ? 0 : 5 + 9001 * ((from + 1) * (to + 1) % 7);
}

/* The lowest ranks, and the rest. */
static MPI_Comm split_at(int ranks)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() < ranks, 0, &comm);
    return comm;
}

static void run_every_call(MPI_Comm comm, int count)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(comm, call, count, layout_int());
        exchange_run(&exchange);
    }
}

static void run_uneven_calls(block_count *count, int gap)
{
    for (int i = 0; i < LENGTH(UNEVEN_CALLS); i++) {
        struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, UNEVEN_CALLS[i], count, layout_int());
        exchange.send.gap = gap;
        exchange.receive.gap = 2 * gap;
        exchange_run(&exchange);
    }
}

static void all_six_calls(void)
{
    run_every_call(MPI_COMM_WORLD, 1000);
}

static void blocks_small_large_larger_small(void)
{
    const int sizes[] = {1, 256 * KIB + 1, 2 * MIB + 3, 7};
    for (int i = 0; i < LENGTH(sizes); i++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, sizes[i], layout_basic(MPI_BYTE, 1));
        exchange_run(&exchange);
    }
}

static void count_zero(void)
{
    run_every_call(MPI_COMM_WORLD, 0);
}

static void null_buffers_with_count_zero(void)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 0, layout_int());
        exchange.null_buffers = true;
        exchange_run(&exchange);
    }
}

static void group_of_one(void)
{
    MPI_Comm alone;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank(), 0, &alone);
    run_every_call(alone, 1000);
    run_every_call(MPI_COMM_SELF, 1000);
    run_every_call(MPI_COMM_SELF, 0);
    MPI_Comm_free(&alone);
}

static void empty_calls_keep_their_place_in_the_order(void)
{
    struct exchange exchanges[] = {
        exchange_even(MPI_COMM_WORLD, IALLTOALL, 0, layout_int()),
        exchange_even(MPI_COMM_WORLD, IALLTOALL, 500, layout_int()),
        exchange_uneven(MPI_COMM_WORLD, IALLTOALLV, none_for_odd_ranks, layout_int()),
        exchange_even(MPI_COMM_SELF, IALLTOALL, 500, layout_int()),
        exchange_even(MPI_COMM_WORLD, IALLTOALLW, 0, layout_int()),
        exchange_even(MPI_COMM_WORLD, IALLTOALL, 500, layout_int()),
    };
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchange_prepare(&exchanges[i]);
    }
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchange_post(&exchanges[i]);
    }
    for (int i = LENGTH(exchanges) - 1; i >= 0; i--) {
        exchange_wait(&exchanges[i]);
        exchange_finish(&exchanges[i]);
    }
}

static void in_place_with_send_count_zero_and_a_null_send_type(void)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, call_blocks(call) ? 3 : 70001, layout_int());
        exchange.in_place = true;
        exchange_run(&exchange);
    }
}

static void in_place_with_uneven_blocks_on_groups_of_every_size(void)
{
    for (int ranks = 1; ranks <= world_size(); ranks++) {
        MPI_Comm comm = split_at(ranks);
        for (int i = 0; i < LENGTH(UNEVEN_CALLS); i++) {
            struct exchange exchange = exchange_uneven(comm, UNEVEN_CALLS[i], symmetric, layout_int());
            exchange.in_place = true;
            exchange.receive.gap = i % 2;
            if (world_rank() % 2 == 1) {
                buffer_reverse(&exchange.receive);
            }
            exchange_run(&exchange);
        }
        MPI_Comm_free(&comm);
    }
}

static void uneven_counts(void)
{
    run_uneven_calls(rising, 0);
}

static void some_counts_zero(void)
{
    run_uneven_calls(often_zero, 0);
}

static void all_counts_zero_on_some_ranks(void)
{
    run_uneven_calls(none_for_odd_ranks, 0);
    run_uneven_calls(only_to_last_rank, 0);
}

static void gaps_stay_untouched(void)
{
    run_uneven_calls(rising, 1);
    run_uneven_calls(often_zero, 3000);
}

static void descending_displacements(void)
{
    for (int i = 0; i < LENGTH(UNEVEN_CALLS); i++) {
        struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, UNEVEN_CALLS[i], often_zero, layout_int());
        buffer_reverse(&exchange.send);
        exchange_run(&exchange);
        buffer_reverse(&exchange.receive);
        exchange_run(&exchange);
    }
}

static void negative_displacements(void)
{
    for (int i = 0; i < LENGTH(UNEVEN_CALLS); i++) {
        struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, UNEVEN_CALLS[i], rising, layout_int());
        exchange.send.origin = exchange.peers - 1;
        exchange.receive.origin = exchange.peers / 2;
        exchange_run(&exchange);
    }
}

static void rows_and_columns_of_a_cartesian_grid(void)
{
    int sizes[2] = {0, 0};
    MPI_Comm grid;
    MPI_Dims_create(world_size(), 2, sizes);
    MPI_Cart_create(MPI_COMM_WORLD, 2, sizes, (int[]){0, 0}, 1, &grid);
    for (int axis = 0; axis < 2; axis++) {
        MPI_Comm line;
        MPI_Cart_sub(grid, (int[]){axis == 0, axis == 1}, &line);
        run_every_call(line, 300);
        MPI_Comm_free(&line);
    }
    MPI_Comm_free(&grid);
}

static void ranks_in_another_order_than_the_worlds(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &reversed);
    run_every_call(reversed, 300);
    MPI_Comm_free(&reversed);
}

const struct test_case BLOCKS_CASES[] = {
    CASE(all_six_calls),
    CASE(blocks_small_large_larger_small),
    CASE(count_zero),
    CASE(null_buffers_with_count_zero),
    CASE(group_of_one),
    CASE(empty_calls_keep_their_place_in_the_order),
    CASE(in_place_with_send_count_zero_and_a_null_send_type),
    CASE(in_place_with_uneven_blocks_on_groups_of_every_size),
    CASE(uneven_counts),
    CASE(some_counts_zero),
    CASE(all_counts_zero_on_some_ranks),
    CASE(gaps_stay_untouched),
    CASE(descending_displacements),
    CASE(negative_displacements),
    CASE(rows_and_columns_of_a_cartesian_grid),
    CASE(ranks_in_another_order_than_the_worlds),
    {0},
};
