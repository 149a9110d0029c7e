/* Datatypes, which ranks may choose freely as long as the bytes match. */
#include "exchange.h"

#define PAIR(type, value_type)                                                                                         \
    ({                                                                                                                 \
        struct pair {                                                                                                  \
            value_type value;                                                                                          \
            int index;                                                                                                 \
        };                                                                                                             \
        layout_pair(type, sizeof(value_type), offsetof(struct pair, index), sizeof(struct pair));                      \
    })

static const struct layout *every_other_of_four_ints(void)
{
    return layout_vector(4, 1, 2, layout_int());
}

static void run_every_call(int send_count, const struct layout *send, int receive_count, const struct layout *receive)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, send_count, send);
        buffer_set_blocks(&exchange.receive, receive_count, receive);
        exchange_run(&exchange);
    }
}

static void predefined_types_of_every_size(void)
{
    const struct layout *layouts[] = {
        layout_basic(MPI_CHAR, 1),
        layout_basic(MPI_SHORT, sizeof(short)),
        layout_basic(MPI_FLOAT, sizeof(float)),
        layout_basic(MPI_INT64_T, sizeof(int64_t)),
        layout_basic(MPI_C_DOUBLE_COMPLEX, 2 * sizeof(double)),
    };
    for (int i = 0; i < LENGTH(layouts); i++) {
        run_every_call(33, layouts[i], 33, layouts[i]);
    }
}

static int none_between_neighbours(int from, int to)
{
    return (from + to) % 2 == 1 ? 0 : 10 + from;
}

static void null_type_where_the_count_is_zero(void)
{
    const struct layout *null = layout_basic(MPI_DATATYPE_NULL, 0);
    const enum call calls[] = {IALLTOALLW, ALLTOALLW};
    for (int i = 0; i < LENGTH(calls); i++) {
        struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, calls[i], none_between_neighbours, layout_int());
        for (int peer = 1 - exchange.rank % 2; peer < exchange.peers; peer += 2) {
            exchange.send.block[peer].layout = null;
            exchange.receive.block[peer].layout = null;
        }
        exchange_run(&exchange);
    }
}

static void empty_type_with_a_positive_count(void)
{
    const struct layout *empty = layout_contiguous(0, layout_int());
    run_every_call(5, empty, 0, layout_int());
    run_every_call(0, layout_int(), 5, empty);
    run_every_call(5, empty, 3, empty);

    struct exchange exchange = exchange_uneven(MPI_COMM_WORLD, IALLTOALLW, none_between_neighbours, layout_int());
    for (int peer = 1 - exchange.rank % 2; peer < exchange.peers; peer += 2) {
        exchange.send.block[peer] = (struct block){.count = 7, .layout = empty};
    }
    exchange_run(&exchange);
}

static void four_ints_match_one_vector_of_four(void)
{
    run_every_call(4, layout_int(), 1, every_other_of_four_ints());
    run_every_call(1, every_other_of_four_ints(), 4, layout_int());
}

static void derived_type_on_only_some_ranks(void)
{
    if (world_rank() % 3 == 1) {
        run_every_call(5000, every_other_of_four_ints(), 5000, every_other_of_four_ints());
    } else {
        run_every_call(20000, layout_int(), 20000, layout_int());
    }
}

static void padded_pairs(void)
{
    const struct layout *pairs[] = {PAIR(MPI_DOUBLE_INT, double), PAIR(MPI_SHORT_INT, short), PAIR(MPI_LONG_INT, long),
                                    PAIR(MPI_FLOAT_INT, float)};
    for (int i = 0; i < LENGTH(pairs); i++) {
        run_every_call(1, pairs[i], 1, pairs[i]);
        run_every_call(100, pairs[i], 50, layout_contiguous(2, pairs[i]));
    }
}

/* Its size equals its extent, as a contiguous type's does. */
static void gapless_type_in_shuffled_order(void)
{
    const struct layout *shuffled = layout_indexed(4, (int[]){2, 0, 3, 1}, layout_int());
    run_every_call(10, shuffled, 40, layout_int());
    run_every_call(40, layout_int(), 10, shuffled);
}

static void gapless_type_that_starts_away_from_zero(void)
{
    const struct layout *ahead = layout_indexed(2, (int[]){5, 6}, layout_int());
    const struct layout *behind = layout_indexed(2, (int[]){-3, -2}, layout_int());
    run_every_call(10, ahead, 10, behind);
    run_every_call(1, behind, 1, ahead);
}

static void one_padded_element_per_block(void)
{
    run_every_call(1, layout_resized(layout_int(), 3 * sizeof(int)), 1, layout_resized(layout_int(), 2 * sizeof(int)));
}

static void matrix_columns_whose_blocks_interleave(void)
{
    const struct layout *column = layout_resized(layout_vector(6, 1, world_size(), layout_int()), sizeof(int));
    run_every_call(1, column, 6, layout_int());
    run_every_call(6, layout_int(), 1, column);
}

static void another_type_for_each_peer(void)
{
    const struct layout *choices[] = {
        layout_contiguous(4, layout_int()),
        every_other_of_four_ints(),
        layout_subarray((int[]){3, 5}, (int[]){2, 2}, (int[]){1, 2}, layout_int()),
    };
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALLW, 100, choices[0]);
    for (int peer = 0; peer < exchange.peers; peer++) {
        exchange.send.block[peer].layout = choices[(peer + exchange.rank) % LENGTH(choices)];
        exchange.receive.block[peer].layout = choices[peer % LENGTH(choices)];
    }
    exchange_run(&exchange);
}

static void derived_type_in_place(void)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 3000, every_other_of_four_ints());
        if (world_rank() == 0) {
            buffer_set_blocks(&exchange.receive, 12000, layout_int());
        }
        exchange.in_place = true;
        exchange_run(&exchange);
    }
}

static void use_absolute_addresses(struct buffer *buffer)
{
    buffer_arrange(buffer);
    MPI_Aint first;
    MPI_Get_address(buffer_address(buffer), &first);
    buffer_set_layout(buffer, layout_struct(1, &first, layout_int()));
    REQUIRE(buffer_address(buffer) == MPI_BOTTOM);
}

static void absolute_addresses_from_mpi_bottom(void)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 100, layout_int());
        use_absolute_addresses(&exchange.send);
        use_absolute_addresses(&exchange.receive);
        exchange_run(&exchange);
    }
}

/* Open MPI is likely to hand out the same handle again, so whatever was noted about the old type must be gone. */
static void new_type_in_the_place_of_a_freed_one(void)
{
    for (int stride = 1; stride <= 3; stride++) {
        run_every_call(10, layout_vector(4, 1, stride, layout_int()), 40, layout_int());
        layouts_free();
    }
}

const struct test_case TYPES_CASES[] = {
    CASE(predefined_types_of_every_size),
    CASE(null_type_where_the_count_is_zero),
    CASE(empty_type_with_a_positive_count),
    CASE(four_ints_match_one_vector_of_four),
    CASE(derived_type_on_only_some_ranks),
    CASE(padded_pairs),
    CASE(gapless_type_in_shuffled_order),
    CASE(gapless_type_that_starts_away_from_zero),
    CASE(one_padded_element_per_block),
    CASE(matrix_columns_whose_blocks_interleave),
    CASE(another_type_for_each_peer),
    CASE(derived_type_in_place),
    CASE(absolute_addresses_from_mpi_bottom),
    CASE(new_type_in_the_place_of_a_freed_one),
    {0},
};
