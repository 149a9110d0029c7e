/* Ranks that disagree on the collective, the root or a size. The last rank is the one that differs. */
#include "errors.h"
#include "exchange.h"

#include <stdio.h>

enum {
    COUNT = 3000
};

static bool differs(void)
{
    return world_rank() == world_size() - 1;
}

/* Under MPICH, a rank could not help the others from inside the blocking collective that comes next. */
static void wait_for_all(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int check_fails(struct exchange *exchange, int class)
{
    exchange_prepare(exchange);
    int code = exchange_try(exchange);
    wait_for_all();
    exchange_finish_failed(exchange);
    CHECK(error_class(code) == class, "%s ended with %s", call_name(exchange->call), error_text(code).text);
    return code;
}

/* As one call, and as two starts. Each time the cause must name the last rank, and hold both texts. */
static void check_rejected(struct exchange exchange, int class, const char *of_last, const char *of_another)
{
    char text[80];
    snprintf(text, sizeof text, "rank %d", world_size() - 1);
    for (int round = 0; round < 3; round++) {
        if (round == 1) {
            exchange_init(&exchange);
        }
        int code = check_fails(&exchange, class);
        check_error_says(code, text);
        check_error_says(code, of_last);
        check_error_says(code, of_another);
    }
    exchange_free(&exchange);
    struct exchange next = exchange_even(exchange.comm, IALLGATHER, COUNT, layout_int());
    exchange_run(&next);
}

static void ranks_disagree_on_the_collective(void)
{
    MPI_Comm comm = errors_start();
    check_rejected(exchange_even(comm, differs() ? IALLGATHER : IALLTOALL, COUNT, layout_int()), MPI_ERR_ARG,
                   "an allgather", "an alltoall");
    check_rejected(exchange_even(comm, differs() ? IBCAST : IALLGATHERV, COUNT, layout_int()), MPI_ERR_ARG,
                   "a broadcast with root 0", "an allgather");
    errors_stop(&comm);
}

static void ranks_disagree_on_the_root(void)
{
    MPI_Comm comm = errors_start();
    struct exchange exchange = exchange_even(comm, IBCAST, COUNT, layout_int());
    exchange.root = differs();
    check_rejected(exchange, MPI_ERR_ARG, "a broadcast with root 1", "a broadcast with root 0");
    errors_stop(&comm);
}

static void ranks_disagree_on_the_size_of_a_shared_block(void)
{
    MPI_Comm comm = errors_start();
    for (enum call call = IBCAST; call <= IALLGATHER; call++) {
        check_rejected(exchange_even(comm, call, COUNT + differs(), layout_int()), MPI_ERR_TRUNCATE, "of 12004",
                       "of 12000");
    }
    errors_stop(&comm);
}

static void one_rank_expects_too_much_of_another(void)
{
    MPI_Comm comm = errors_start();
    const enum call calls[] = {IALLGATHERV, IALLTOALLV};
    for (int i = 0; i < LENGTH(calls); i++) {
        struct exchange exchange = exchange_even(comm, calls[i], COUNT, layout_int());
        exchange.receive.block[1].count += differs();
        check_rejected(exchange, MPI_ERR_TRUNCATE, "which expects 12004", "rank 1 sends 12000 bytes");
    }
    errors_stop(&comm);
}

static void one_rank_names_a_root_that_is_no_member(void)
{
    MPI_Comm comm = errors_start();
    struct exchange exchange = exchange_even(comm, IBCAST, COUNT, layout_int());
    exchange.root = differs() ? exchange.peers : 0;
    int code = check_fails(&exchange, differs() ? MPI_ERR_ROOT : MPI_ERR_ARG);
    if (!differs()) {
        check_error_says(code, "a root that is not in its communicator");
    }
    errors_stop(&comm);
}

static void a_failed_start_shows_in_its_status_and_spares_its_neighbour(void)
{
    MPI_Comm comm = errors_start();
    struct exchange exchanges[] = {exchange_even(comm, IBCAST, COUNT + differs(), layout_int()),
                                   exchange_even(comm, IBCAST, COUNT, layout_int())};
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) {
        exchange_init(&exchanges[i]);
        exchange_prepare(&exchanges[i]);
        requests[i] = exchanges[i].request;
    }
    MPI_Status statuses[2];
    MPI_Startall(2, requests);
    int code = MPI_Waitall(2, requests, statuses);
    CHECK(error_class(code) == MPI_ERR_IN_STATUS, "MPI_Waitall ended with %s", error_text(code).text);
    check_error_says(statuses[0].MPI_ERROR, "sizes disagree");
    CHECK(requests[0] == exchanges[0].request && requests[1] == exchanges[1].request, "the handles have changed");
    exchange_wait(&exchanges[1]);
    exchange_finish_failed(&exchanges[0]);
    exchange_finish(&exchanges[1]);
    exchange_free(&exchanges[0]);
    exchange_free(&exchanges[1]);
    errors_stop(&comm);
}

const struct test_case DISAGREEMENTS_CASES[] = {
    CASE(ranks_disagree_on_the_collective),
    CASE(ranks_disagree_on_the_root),
    CASE(ranks_disagree_on_the_size_of_a_shared_block),
    CASE(one_rank_expects_too_much_of_another),
    CASE(one_rank_names_a_root_that_is_no_member),
    CASE(a_failed_start_shows_in_its_status_and_spares_its_neighbour),
    {0},
};

/* The servers reject it, and the host's MPI allows it. */
static void the_host_redoes_a_call_or_start_that_expects_too_much(void)
{
    const enum call calls[] = {IBCAST, IALLGATHERV, IALLTOALLV};
    for (int i = 0; i < LENGTH(calls); i++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, calls[i], COUNT, layout_int());
        enum bluejay_collective collective = call_collective(calls[i]);
        uint64_t offloaded = bluejay_collective_counter(collective, BLUEJAY_COUNTER_OFFLOADED);
        exchange.receive.gap = 1;
        exchange.spare_count = differs();
        for (int round = 0; round < 3; round++) {
            if (round == 1) {
                exchange_init(&exchange);
            }
            exchange_prepare(&exchange);
            exchange_post(&exchange);
            exchange_wait(&exchange);
            wait_for_all();
            CHECK(exchange_has_arrived(&exchange), "%s has wrong data", call_name(calls[i]));
            exchange_finish_failed(&exchange);
        }
        exchange_free(&exchange);
        CHECK(bluejay_collective_counter(collective, BLUEJAY_COUNTER_OFFLOADED) == offloaded, "it counts as offloaded");
    }
}

/* In `auto` with a threshold that these calls pass. */
const struct test_case REJECTED_OTHERS_CASES[] = {
    CASE(ranks_disagree_on_the_collective),
    CASE(ranks_disagree_on_the_root),
    CASE(one_rank_names_a_root_that_is_no_member),
    CASE(the_host_redoes_a_call_or_start_that_expects_too_much),
    {0},
};
