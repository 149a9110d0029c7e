/* Counts that fit an int, and bytes that do not. Two ranks need about 9 GiB between them. */
#include "exchange.h"

/* Doubles in a little over 1 GiB. */
#define GIBIBYTE_OF_DOUBLES ((1 << 27) + 1001)

static const struct layout *layout_double(void)
{
    return layout_basic(MPI_DOUBLE, sizeof(double));
}

static int four_gibibytes_one_way(int from, int to)
{
    return from == 0 && to == 1 ? 4 * GIBIBYTE_OF_DOUBLES : 5;
}

static int two_gibibytes_one_way(int from, int to)
{
    return from == 1 && to == 0 ? 2 * GIBIBYTE_OF_DOUBLES : 8;
}

static void buffers_past_2_gib(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, GIBIBYTE_OF_DOUBLES, layout_double());
    exchange_run(&exchange);
}

static void blocks_past_2_gib_in_buffers_past_4_gib_in_place(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, ALLTOALL, 2 * GIBIBYTE_OF_DOUBLES, layout_double());
    exchange.in_place = true;
    exchange_run(&exchange);
}

static void a_block_and_a_displacement_past_4_gib(void)
{
    struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, IALLTOALLV, four_gibibytes_one_way, layout_double());
    exchange_run(&exchange);
}

/* MPI_Pack counts bytes in an int. */
static void a_derived_type_past_2_gib(void)
{
    struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, IALLTOALLV, two_gibibytes_one_way, layout_double());
    const struct layout *swapped = layout_indexed(2, (int[]){1, 0}, layout_double());
    struct buffer *large = exchange.rank == 1 ? &exchange.send : &exchange.receive;
    for (int peer = 0; peer < exchange.peers; peer++) {
        large->block[peer] = (struct block){.count = large->block[peer].count / 2, .layout = swapped};
    }
    exchange_run(&exchange);
}

const struct test_case HUGE_CASES[] = {
    CASE(buffers_past_2_gib),
    CASE(blocks_past_2_gib_in_buffers_past_4_gib_in_place),
    CASE(a_block_and_a_displacement_past_4_gib),
    CASE(a_derived_type_past_2_gib),
    {0},
};
