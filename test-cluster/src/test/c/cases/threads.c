/* MPI_THREAD_MULTIPLE. */
#include "exchange.h"

#include <pthread.h>

enum {
    THREADS = 4,
    ROUNDS = 30,
};

static void run_threads(void *(*work)(void *comm))
{
    MPI_Comm comms[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_split(MPI_COMM_WORLD, i == 0 ? world_rank() % 2 : 0, i == 1 ? -world_rank() : 0, &comms[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(pthread_create(&threads[i], NULL, work, &comms[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(pthread_join(threads[i], NULL) == 0);
        MPI_Comm_free(&comms[i]);
    }
}

/* Some sizes are large enough for free to unmap them, which other threads' registrations must survive. */
static void run_round(MPI_Comm comm, int round)
{
    const struct layout *layout = round % 4 == 0 ? layout_vector(2, 1, 2, layout_int()) : layout_int();
    struct exchange exchange = exchange_even(comm, round % ALLTOALLS, round % 5 == 0 ? 20000 : 10 + round, layout);
    exchange.in_place = round % 7 == 0;
    exchange_run(&exchange);
    layouts_free();
}

static void *use_one_communicator(void *comm)
{
    CHECK(!bluejay_last_call_offloaded(), "a new thread has another thread's last call");
    for (int round = 0; round < ROUNDS; round++) {
        run_round(*(MPI_Comm *)comm, round);
    }
    return NULL;
}

static void *use_new_communicators(void *parent)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm comm;
        MPI_Comm_dup(*(MPI_Comm *)parent, &comm);
        run_round(comm, round);
        MPI_Comm_free(&comm);
    }
    return NULL;
}

static void *wait_for(void *exchange)
{
    exchange_wait(exchange);
    return NULL;
}

static void threads_call_at_once_on_their_own_communicators(void)
{
    run_threads(use_one_communicator);
}

static void threads_make_and_free_communicators_at_once(void)
{
    run_threads(use_new_communicators);
}

static void other_threads_wait_for_what_one_has_posted(void)
{
    struct exchange exchanges[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        exchanges[i] = exchange_even(MPI_COMM_WORLD, IALLTOALL, 5000, layout_vector(2, 1, 1 + i, layout_int()));
        exchange_prepare(&exchanges[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        exchange_post(&exchanges[i]);
        REQUIRE(pthread_create(&threads[i], NULL, wait_for, &exchanges[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(pthread_join(threads[i], NULL) == 0);
        exchange_finish(&exchanges[i]);
    }
}

const struct test_case THREADS_CASES[] = {
    CASE(threads_call_at_once_on_their_own_communicators),
    CASE(threads_make_and_free_communicators_at_once),
    CASE(other_threads_wait_for_what_one_has_posted),
    {0},
};
