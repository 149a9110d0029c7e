/* Random communicators, types, counts and displacements. TEST_SEED decides them all. */
#include "exchange.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 100,
    CALLS_IN_FLIGHT = 4,
    UNIT = 12, /* elements; every block holds a multiple, and every type a divisor */
};

/* All ranks draw alike from the first, and each as it likes from the second. */
static uint64_t shared_dice;
static uint64_t own_dice;

static int roll(uint64_t *dice, int sides)
{
    *dice = *dice * 6364136223846793005U + 1442695040888963407U;
    return (int)((*dice >> 33) % (uint64_t)sides);
}

static void shuffle(int *values, int count)
{
    for (int i = 0; i < count; i++) {
        int other = roll(&own_dice, i + 1);
        values[i] = i;
        values[i] = values[other];
        values[other] = i;
    }
}

static const struct layout *random_element(void)
{
    const MPI_Datatype types[] = {MPI_UINT8_T, MPI_INT16_T, MPI_FLOAT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX};
    int choice = roll(&shared_dice, LENGTH(types));
    return layout_basic(types[choice], (size_t)1 << choice);
}

static const struct layout *random_scatter(int count, const struct layout *element)
{
    int indices[UNIT] = {0};
    MPI_Aint offsets[UNIT];
    shuffle(indices, count + roll(&own_dice, 3));
    int shift = roll(&own_dice, 5) - 2;
    for (int i = 0; i < count; i++) {
        indices[i] += shift;
        offsets[i] = indices[i] * element->extent;
    }
    return roll(&own_dice, 2) ? layout_indexed(count, indices, element) : layout_struct(count, offsets, element);
}

/* Returns a type that holds so many elements. */
static const struct layout *random_group(int count, const struct layout *element, size_t alignment)
{
    int length = count % 2 == 0 ? 1 + roll(&own_dice, 2) : 1;
    switch (roll(&own_dice, 4)) {
    case 0:
        return layout_contiguous(count, element);
    case 1:
        return layout_vector(count / length, length, length + roll(&own_dice, 3), element);
    case 2:
        return random_scatter(count, element);
    default: {
        const struct layout *row = layout_contiguous(count, element);
        return layout_resized(row, row->extent + (ptrdiff_t)alignment * roll(&own_dice, 3));
    }
    }
}

static const struct layout *random_layout(const struct layout *element)
{
    switch (roll(&own_dice, 7)) {
    case 0: {
        int row = roll(&own_dice, 2);
        return layout_subarray((int[]){3, 5}, (int[]){2, 3}, (int[]){row, roll(&own_dice, 3)}, element);
    }
    case 1:
        return random_group(1 + roll(&own_dice, 4), element, element->bytes);
    case 2:
        return random_group(3, random_group(1 << roll(&own_dice, 3), element, element->bytes), element->bytes);
    default:
        return element;
    }
}

static int random_units(void)
{
    const int most[] = {1, 3, 3, 40, 40, 1500};
    return roll(&shared_dice, most[roll(&shared_dice, LENGTH(most))]);
}

static void randomize(struct buffer *buffer, enum call call, const int *units, const struct layout *element)
{
    const struct layout *layout = random_layout(element);
    for (int peer = 0; peer < buffer->peers; peer++) {
        if (call == IALLTOALLW || call == ALLTOALLW) {
            layout = random_layout(element);
        }
        int count = (int)((size_t)units[peer] * UNIT * element->bytes / layout->bytes);
        buffer->block[peer] = (struct block){.count = count, .layout = layout};
    }
    if (!call_is_even(call)) {
        shuffle(buffer->order, buffer->peers);
        buffer->gap = roll(&own_dice, 2) * roll(&own_dice, 9);
        buffer->origin = roll(&own_dice, 4) == 0 ? roll(&own_dice, buffer->peers) : buffer->order[0];
    }
}

static struct exchange random_exchange(MPI_Comm comm)
{
    const struct layout *element = random_element();
    struct exchange exchange = exchange_even(comm, roll(&shared_dice, CALLS), 0, element);
    exchange.in_place = roll(&shared_dice, 4) == 0;
    int units[MAX_PEERS][MAX_PEERS];
    int even_units = random_units();
    for (int from = 0; from < MAX_PEERS; from++) {
        for (int to = 0; to <= from; to++) {
            units[from][to] = call_is_even(exchange.call) ? even_units : random_units();
            units[to][from] = call_is_even(exchange.call) || exchange.in_place ? units[from][to] : random_units();
        }
    }
    int incoming_units[MAX_PEERS];
    for (int from = 0; from < MAX_PEERS; from++) {
        incoming_units[from] = units[from][exchange.rank];
    }
    randomize(&exchange.send, exchange.call, units[exchange.rank], element);
    randomize(&exchange.receive, exchange.call, incoming_units, element);
    return exchange;
}

static void run_round(void)
{
    MPI_Comm part;
    int color = roll(&own_dice, 1 + roll(&shared_dice, 3));
    MPI_Comm_split(MPI_COMM_WORLD, color, roll(&own_dice, 100), &part);
    struct exchange exchanges[CALLS_IN_FLIGHT];
    for (int i = 0; i < CALLS_IN_FLIGHT; i++) {
        exchanges[i] = random_exchange(roll(&shared_dice, 4) == 0 ? MPI_COMM_WORLD : part);
        exchange_prepare(&exchanges[i]);
    }
    for (int i = 0; i < CALLS_IN_FLIGHT; i++) {
        exchange_post(&exchanges[i]);
    }
    int order[CALLS_IN_FLIGHT];
    shuffle(order, CALLS_IN_FLIGHT);
    for (int i = 0; i < CALLS_IN_FLIGHT; i++) {
        exchange_wait(&exchanges[order[i]]);
        exchange_finish(&exchanges[order[i]]);
    }
    MPI_Comm_free(&part);
    layouts_free();
}

static void random_calls_match_independently_computed_bytes(void)
{
    const char *seed = getenv("TEST_SEED");
    REQUIRE(seed != NULL);
    shared_dice = strtoull(seed, NULL, 10);
    own_dice = shared_dice ^ 0x9E3779B97F4A7C15U * (uint64_t)(1 + world_rank());
    if (world_rank() == 0) {
        fprintf(stderr, "%s: TEST_SEED=%" PRIu64 "\n", __func__, shared_dice);
    }
    for (int round = 0; round < ROUNDS; round++) {
        run_round();
    }
}

const struct test_case RANDOM_CASES[] = {
    CASE(random_calls_match_independently_computed_bytes),
    {0},
};
