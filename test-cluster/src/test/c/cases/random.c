/* Random communicators, types, counts and displacements. TEST_SEED decides them all. */
#include "chance.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 100,
    CALLS_IN_FLIGHT = 4,
};

static int random_units(size_t unit_bytes)
{
    (void)unit_bytes;
    const int most[] = {1, 3, 3, 40, 40, 1500};
    return roll_shared(most[roll_shared(LENGTH(most))]);
}

static void run_round(void)
{
    MPI_Comm part;
    int color = roll_own(1 + roll_shared(3));
    MPI_Comm_split(MPI_COMM_WORLD, color, roll_own(100), &part);
    struct exchange exchanges[CALLS_IN_FLIGHT];
    for (int i = 0; i < CALLS_IN_FLIGHT; i++) {
        MPI_Comm comm = roll_shared(4) == 0 ? MPI_COMM_WORLD : part;
        exchanges[i] = random_exchange(comm, roll_shared(CALLS), random_units);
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
    chance_seed(strtoull(seed, NULL, 10));
    if (world_rank() == 0) {
        fprintf(stderr, "%s: TEST_SEED=%s\n", __func__, seed);
    }
    for (int round = 0; round < ROUNDS; round++) {
        run_round();
    }
}

const struct test_case RANDOM_CASES[] = {
    CASE(random_calls_match_independently_computed_bytes),
    {0},
};
