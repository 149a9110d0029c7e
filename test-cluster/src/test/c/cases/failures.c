/* Calls that the servers cannot carry out, and how their errors reach the program. */
#include "errors.h"
#include "exchange.h"

#include <stdio.h>
#include <sys/mman.h>

#define DISAGREE "disagree"

static struct {
    int calls;
    int code;
    MPI_Comm comm;
} handled;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    handled.calls++;
    handled.code = *code;
    handled.comm = *comm;
}

/* The last rank means longer blocks than the rest do. */
static struct exchange disagreeing_exchange(MPI_Comm comm, enum call call)
{
    return exchange_even(comm, call, world_rank() == world_size() - 1 ? 3000 : 1000, layout_int());
}

static int run_to_failure(struct exchange *exchange)
{
    exchange_prepare(exchange);
    int code = exchange_try(exchange);
    exchange_finish_failed(exchange);
    return code;
}

static void check_that_it_still_works(MPI_Comm comm)
{
    struct exchange exchange = exchange_even(comm, IALLTOALL, 1000, layout_int());
    exchange_run(&exchange);
}

static int check_disagreement(struct exchange *exchange)
{
    int code = run_to_failure(exchange);
    check_error_says(code, DISAGREE);
    CHECK(error_class(code) == MPI_ERR_TRUNCATE, "the class is %s", error_text(error_class(code)).text);
    check_that_it_still_works(exchange->comm);
    return code;
}

static void ranks_disagree_on_a_size(void)
{
    MPI_Comm comm = errors_start();
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = disagreeing_exchange(comm, call);
        check_disagreement(&exchange);
    }
    errors_stop(&comm);
}

static void one_rank_sends_nothing_where_the_rest_expect_data(void)
{
    MPI_Comm comm = errors_start();
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(comm, call, world_rank() == 0 ? 0 : 10, layout_int());
        check_disagreement(&exchange);
    }
    errors_stop(&comm);
}

static void two_ranks_disagree_on_one_count(void)
{
    MPI_Comm comm = errors_start();
    const enum call calls[] = {IALLTOALLV, IALLTOALLW, ALLTOALLV, ALLTOALLW};
    for (int i = 0; i < LENGTH(calls); i++) {
        struct exchange exchange = exchange_even(comm, calls[i], 100, layout_int());
        exchange.receive.gap = 10;
        if (exchange.rank == 0) {
            exchange.send.block[exchange.peers - 1].count += i % 2 == 0 ? 1 : -1;
        }
        char cause[80];
        snprintf(cause, sizeof cause, "rank 0 sends %d bytes to rank %d, which expects 400", i % 2 == 0 ? 404 : 396,
                 exchange.peers - 1);
        check_error_says(check_disagreement(&exchange), cause);
    }
    errors_stop(&comm);
}

static void counts_disagree_though_all_totals_match(void)
{
    MPI_Comm comm = errors_start();
    struct exchange exchange = exchange_even(comm, IALLTOALLV, 100, layout_vector(2, 1, 2, layout_int()));
    if (exchange.rank == 0) {
        exchange.receive.block[1].count++;
        exchange.receive.block[2].count--;
    }
    check_error_says(check_disagreement(&exchange), "rank 1 sends 800 bytes to rank 0, which expects 808");
    errors_stop(&comm);
}

/* Open MPI gives the errors of its own non-blocking collectives to the world's handler in some versions. */
static void the_error_handler_is_called_once(void)
{
    MPI_Comm comm = errors_start();
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Comm_set_errhandler(comm, handler);
    for (enum call call = 0; call < ALLTOALLS; call++) {
        handled.calls = 0;
        struct exchange exchange = disagreeing_exchange(comm, call);
        int code = run_to_failure(&exchange);
        CHECK(handled.calls == 1, "%s called the handler %d times", call_name(call), handled.calls);
        CHECK(!call_blocks(call) || handled.comm == comm, "%s used another communicator's handler", call_name(call));
        check_error_says(handled.code, DISAGREE);
        /* MPICH 5's waits return success once a handler of the program's has run. */
        check_error_says(call_blocks(call) ? code : handled.code, DISAGREE);
    }
    MPI_Errhandler_free(&handler);
    errors_stop(&comm);
}

static void a_blocking_call_obeys_its_own_communicators_handler(void)
{
    MPI_Comm comm = errors_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    struct exchange exchange = disagreeing_exchange(comm, ALLTOALL);
    check_disagreement(&exchange);
    errors_stop(&comm);
}

static void waitall_puts_the_error_in_the_status(void)
{
    MPI_Comm comm = errors_start();
    struct exchange good = exchange_even(comm, IALLTOALL, 1000, layout_int());
    struct exchange bad = disagreeing_exchange(comm, IALLTOALL);
    exchange_prepare(&good);
    exchange_prepare(&bad);
    exchange_post(&good);
    exchange_post(&bad);
    MPI_Request requests[] = {good.request, bad.request};
    MPI_Status statuses[2];
    int code = MPI_Waitall(2, requests, statuses);
    CHECK(code == MPI_ERR_IN_STATUS, "MPI_Waitall returned %s", error_text(code).text);
    check_error_says(statuses[1].MPI_ERROR, DISAGREE);
    code = statuses[0].MPI_ERROR == MPI_ERR_PENDING ? MPI_Wait(&requests[0], MPI_STATUS_IGNORE) : statuses[0].MPI_ERROR;
    CHECK(code == MPI_SUCCESS, "the good call ended with %s", error_text(code).text);
    exchange_finish(&good);
    exchange_finish_failed(&bad);
    errors_stop(&comm);
}

static void one_ranks_bad_argument_fails_the_call_on_all_ranks(void)
{
    MPI_Comm comm = errors_start();
    int send[MAX_PEERS] = {0};
    int receive[MAX_PEERS];
    int code = MPI_Alltoall(send, world_rank() == 1 ? -1 : 1, MPI_INT, receive, 1, MPI_INT, comm);
    if (world_rank() == 1) {
        CHECK(error_class(code) == MPI_ERR_COUNT, "the class is %s", error_text(error_class(code)).text);
    } else {
        check_error_says(code, "rank 1: the call was given a negative count");
    }
    check_that_it_still_works(comm);
    errors_stop(&comm);
}

static void the_counters_tell_failed_calls_from_offloaded_ones(void)
{
    MPI_Comm comm = errors_start();
    uint64_t calls = bluejay_counter(BLUEJAY_COUNTER_CALLS);
    uint64_t offloaded = bluejay_counter(BLUEJAY_COUNTER_OFFLOADED);
    uint64_t failed = bluejay_counter(BLUEJAY_COUNTER_FAILED);
    struct exchange exchange = disagreeing_exchange(comm, IALLTOALL);
    check_disagreement(&exchange);
    check_that_it_still_works(comm);
    CHECK(bluejay_counter(BLUEJAY_COUNTER_CALLS) == calls + 3, "expected three calls");
    CHECK(bluejay_counter(BLUEJAY_COUNTER_OFFLOADED) == offloaded + 2, "expected two offloaded calls");
    CHECK(bluejay_counter(BLUEJAY_COUNTER_FAILED) == failed + 1, "expected one failed call");
    errors_stop(&comm);
}

const struct test_case FAILURES_CASES[] = {
    CASE(ranks_disagree_on_a_size),
    CASE(one_rank_sends_nothing_where_the_rest_expect_data),
    CASE(two_ranks_disagree_on_one_count),
    CASE(counts_disagree_though_all_totals_match),
    CASE(the_error_handler_is_called_once),
    CASE(a_blocking_call_obeys_its_own_communicators_handler),
    CASE(waitall_puts_the_error_in_the_status),
    CASE(one_ranks_bad_argument_fails_the_call_on_all_ranks),
    CASE(the_counters_tell_failed_calls_from_offloaded_ones),
    {0},
};

/* Rank 1 protects a page in the middle of one buffer. Once that is undone, the same call works. */
static void check_unpinnable(bool sending, int protection)
{
    MPI_Comm comm = errors_start();
    unsigned char *area = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(area != MAP_FAILED);
    struct exchange exchange = exchange_even(comm, IALLTOALL, MIB / 8 / world_size(), layout_int());
    (sending ? &exchange.send : &exchange.receive)->memory = area;
    exchange_prepare(&exchange);
    REQUIRE(world_rank() != 1 || mprotect(area + MIB / 4, 1, protection) == 0);
    int code = exchange_try(&exchange);
    check_error_says(code, sending ? "rank 1: the send buffer cannot be pinned"
                                   : "rank 1: the receive buffer cannot be pinned");
    REQUIRE(mprotect(area, MIB, PROT_READ | PROT_WRITE) == 0);
    exchange_finish_failed(&exchange);
    exchange_run(&exchange);
    munmap(area, MIB);
    errors_stop(&comm);
}

static void an_unreadable_send_buffer_fails_the_call_on_all_ranks(void)
{
    check_unpinnable(true, PROT_NONE);
}

static void a_read_only_receive_buffer_fails_the_call_on_all_ranks(void)
{
    check_unpinnable(false, PROT_READ);
}

const struct test_case UNPINNABLE_CASES[] = {
    CASE(an_unreadable_send_buffer_fails_the_call_on_all_ranks),
    CASE(a_read_only_receive_buffer_fails_the_call_on_all_ranks),
    {0},
};

static void a_failure_under_the_default_handler(void)
{
    struct exchange exchange = disagreeing_exchange(MPI_COMM_WORLD, IALLTOALL);
    run_to_failure(&exchange);
    CHECK(false, "the program went on");
}

/* It must end the program. */
const struct test_case FATAL_CASES[] = {
    CASE(a_failure_under_the_default_handler),
    {0},
};
