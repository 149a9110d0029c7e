/* What `auto` learns, on a network where offload gains at these sizes. Every call's bytes are checked. */
#include "exchange.h"

#include <unistd.h>

enum {
    BLOCK_BYTES = 768 * KIB,
    STREAK = 12, /* more calls in a row than any trial has */
    MOST_CALLS = 600,
    BATCH = 3,
    CALLS_AHEAD = 1000,
};

static useconds_t work_us;

/* Returns whether it was offloaded, and checks that all ranks agree on that. The work sleeps, to leave the core free.
 */
static bool run(struct exchange *exchange, bool overlaps)
{
    exchange->takes_either_way = true;
    exchange_prepare(exchange);
    double start = PMPI_Wtime();
    exchange_post(exchange);
    if (overlaps) {
        usleep(work_us);
    }
    exchange_wait(exchange);
    if (!overlaps && exchange->stays_on_host) {
        work_us = (useconds_t)(1e6 * (PMPI_Wtime() - start));
    }
    int offloaders = !exchange->stays_on_host;
    PMPI_Allreduce(MPI_IN_PLACE, &offloaders, 1, MPI_INT, MPI_SUM, exchange->comm);
    CHECK(offloaders == 0 || offloaders == exchange->peers, "only %d ranks offloaded a call", offloaders);
    exchange_finish(exchange);
    return offloaders > 0;
}

static bool run_one(MPI_Comm comm, enum call call, bool overlaps)
{
    struct exchange exchange = exchange_even(comm, call, BLOCK_BYTES, layout_basic(MPI_BYTE, 1));
    bool offloaded = run(&exchange, overlaps);
    layouts_free();
    return offloaded;
}

static void run_until_streak(bool overlaps, bool offloaded, int calls_per_comm)
{
    MPI_Comm comm = MPI_COMM_WORLD;
    int streak = 0;
    for (int call = 0; call < MOST_CALLS && streak < STREAK * (calls_per_comm + 1); call++) {
        if (calls_per_comm > 0 && call % calls_per_comm == 0) {
            if (comm != MPI_COMM_WORLD) {
                MPI_Comm_free(&comm);
            }
            MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        }
        streak = run_one(comm, calls_per_comm > 0 ? IALLTOALLV : IALLTOALL, overlaps) == offloaded ? streak + 1 : 0;
    }
    CHECK(streak >= STREAK, "%d calls did not settle %s", MOST_CALLS, offloaded ? "on offload" : "on the host");
    if (comm != MPI_COMM_WORLD) {
        MPI_Comm_free(&comm);
    }
}

static void calls_that_are_waited_for_at_once_stay_on_the_host(void)
{
    for (int call = 0; call < STREAK; call++) {
        CHECK(!run_one(MPI_COMM_WORLD, IALLTOALL, false), "call %d was offloaded", call);
    }
}

static void it_follows_a_program_that_changes_its_habit(void)
{
    run_until_streak(true, true, 0);
    run_until_streak(false, false, 0);
    run_until_streak(true, true, 0);
}

static void it_learns_across_short_lived_communicators(void)
{
    run_until_streak(true, true, 2);
}

static bool run_batch(const MPI_Comm comms[BATCH])
{
    struct exchange exchanges[BATCH];
    for (int i = 0; i < BATCH; i++) {
        exchanges[i] = exchange_even(comms[i], IALLTOALL, BLOCK_BYTES, layout_basic(MPI_BYTE, 1));
        exchanges[i].takes_either_way = true;
        exchange_prepare(&exchanges[i]);
    }
    for (int i = 0; i < BATCH; i++) {
        exchange_post(&exchanges[i]);
    }
    usleep(BATCH * work_us);
    for (int i = BATCH - 1; i >= 0; i--) {
        exchange_wait(&exchanges[i]);
    }
    bool all_offloaded = true;
    for (int i = 0; i < BATCH; i++) {
        all_offloaded &= !exchanges[i].stays_on_host;
        exchange_finish(&exchanges[i]);
    }
    layouts_free();
    return all_offloaded;
}

/* As in SpFFT, one wait does the waiting for all, and the others find their calls complete. */
static void it_offloads_a_whole_batch_on_several_communicators(void)
{
    MPI_Group all;
    MPI_Comm comms[BATCH];
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    for (int i = 0; i < BATCH; i++) {
        MPI_Comm_create_group(MPI_COMM_WORLD, all, i, &comms[i]);
    }
    int streak = 0;
    for (int round = 0; round < MOST_CALLS / BATCH && streak < STREAK; round++) {
        streak = run_batch(comms) ? streak + 1 : 0;
    }
    CHECK(streak == STREAK, "the batch did not settle on offload");
    for (int i = 0; i < BATCH; i++) {
        MPI_Comm_free(&comms[i]);
    }
    MPI_Group_free(&all);
}

/* Rank 0 passes many ballots alone. The others then post the same calls, each the way that it did. */
static void a_rank_runs_a_thousand_calls_ahead(void)
{
    static struct exchange exchanges[CALLS_AHEAD];
    static char ways[2][CALLS_AHEAD];
    for (int i = 0; i < STREAK; i++) {
        run_one(MPI_COMM_WORLD, IALLTOALLW, true);
    }
    const struct layout *layout = layout_int();
    for (int i = 0; i < CALLS_AHEAD; i++) {
        exchanges[i] = exchange_even(MPI_COMM_WORLD, IALLTOALLW, 10, layout);
        exchanges[i].takes_either_way = true;
        exchange_prepare(&exchanges[i]);
    }
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < CALLS_AHEAD && turn == (world_rank() != 0); i++) {
            exchange_post(&exchanges[i]);
            ways[0][i] = ways[1][i] = (char)exchanges[i].stays_on_host;
        }
        PMPI_Barrier(MPI_COMM_WORLD);
    }
    PMPI_Bcast(ways[0], CALLS_AHEAD, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int i = 0; i < CALLS_AHEAD; i++) {
        REQUIRE(ways[0][i] == ways[1][i]);
        exchange_wait(&exchanges[i]);
        exchange_finish(&exchanges[i]);
    }
}

const struct test_case LEARNING_CASES[] = {
    CASE(calls_that_are_waited_for_at_once_stay_on_the_host),
    CASE(it_follows_a_program_that_changes_its_habit),
    CASE(it_learns_across_short_lived_communicators),
    CASE(it_offloads_a_whole_batch_on_several_communicators),
    CASE(a_rank_runs_a_thousand_calls_ahead),
    {0},
};

/* A broadcast's root may be done long before the others, so all work for as long as the slowest has waited. */
static void learn_to_offload(enum call call, bool is_persistent)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 2 * BLOCK_BYTES, layout_basic(MPI_BYTE, 1));
    if (is_persistent) {
        exchange_init(&exchange);
    }
    for (int i = 0; i < STREAK; i++) {
        CHECK(!run(&exchange, false), "%s was offloaded though it is waited for at once", call_name(call));
    }
    PMPI_Allreduce(MPI_IN_PLACE, &work_us, 1, MPI_UNSIGNED, MPI_MAX, MPI_COMM_WORLD);
    int streak = 0;
    for (int i = 0; i < MOST_CALLS && streak < STREAK; i++) {
        streak = run(&exchange, true) ? streak + 1 : 0;
    }
    CHECK(streak == STREAK, "%s did not settle on offload", call_name(call));
    exchange_free(&exchange);
}

static void it_learns_each_collective_apart(void)
{
    learn_to_offload(IALLGATHER, false);
    learn_to_offload(IBCAST, false);
}

static void it_learns_each_persistent_request_apart(void)
{
    learn_to_offload(IALLTOALLV, true);
    learn_to_offload(IALLGATHER, true);
}

static void small_broadcasts_stay_on_the_host(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IBCAST, 16 * KIB, layout_int());
    CHECK(!run(&exchange, true), "a broadcast of 64 KiB was offloaded");
}

const struct test_case LEARNING_OTHERS_CASES[] = {
    CASE(it_learns_each_collective_apart),
    CASE(it_learns_each_persistent_request_apart),
    CASE(small_broadcasts_stay_on_the_host),
    {0},
};
