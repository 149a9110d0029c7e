/* A program that finds a function by its name may call it, even if it is libbluejay that has the name and not MPI. */
#include "errors.h"
#include "exchange.h"
#include "newer.h"

#include <dlfcn.h>
#include <limits.h>

static int uneven_count(int from, int to)
{
    return 1 + (from + to) % 3;
}

static void run_on_host(enum call call, bool in_place)
{
    struct exchange exchange = call_is_even(call) ? exchange_even(MPI_COMM_WORLD, call, 5, layout_int())
                                                  : exchange_uneven(MPI_COMM_WORLD, call, uneven_count, layout_int());
    exchange.has_large_counts = exchange.stays_on_host = true;
    exchange.in_place |= in_place;
    exchange_run(&exchange);
    if (!call_blocks(call)) {
        exchange_init(&exchange);
        exchange_run(&exchange);
        exchange_run(&exchange);
        exchange_free(&exchange);
    }
}

static void the_host_does_calls_with_large_counts(void)
{
    for (enum call call = 0; call < CALLS; call++) {
        run_on_host(call, false);
    }
    run_on_host(ALLTOALLV, true);
    run_on_host(IALLGATHERV, true);
}

static void persistent_collectives_have_both_prefixes(void)
{
    const char *const names[] = {"MPI_Bcast_init", "MPIX_Bcast_init"};
    for (int i = 0; i < LENGTH(names); i++) {
        int (*init)(void *, int, MPI_Datatype, int, MPI_Comm, MPI_Info, MPI_Request *) = dlsym(RTLD_DEFAULT, names[i]);
        REQUIRE(init != NULL);
        int value = world_rank() + 7;
        MPI_Request request;
        init(&value, 1, MPI_INT, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
        CHECK(value == 8, "%s gave %d", names[i], value);
    }
}

static void messages_take_large_counts(void)
{
    int rank = world_rank();
    int values[3] = {0};
    MPI_Status status;
    if (rank == 0) {
        MPI_Send_c(&(int){1}, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        MPI_Ssend_c(&(int){2}, 1, MPI_INT, 1, 5, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Recv_c(&values[0], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv_c(&values[1], 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        CHECK(values[0] == 1 && values[1] == 2 && status.MPI_TAG == 5, "received %d and %d", values[0], values[1]);
    }
    MPI_Sendrecv_c(&(int){3}, 1, MPI_INT, rank, 0, &values[2], 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &status);
    CHECK(values[2] == 3, "received %d", values[2]);
}

#if MPI_VERSION < 4
static void a_count_that_this_mpi_cannot_take_is_an_error(void)
{
    MPI_Comm comm = errors_start();
    MPI_Count count = (MPI_Count)UINT_MAX + 2;
    MPI_Request request;
    CHECK(MPI_Send_c(&count, count, MPI_BYTE, MPI_PROC_NULL, 0, comm) == MPI_ERR_COUNT, "a send took it");
    CHECK(MPI_Ibcast_c(&count, count, MPI_BYTE, 0, comm, &request) == MPI_ERR_COUNT, "a broadcast took it");
    errors_stop(&comm);
}
#endif

/* With mode off. */
const struct test_case PROBED_CASES[] = {
    CASE(the_host_does_calls_with_large_counts),
    CASE(persistent_collectives_have_both_prefixes),
    CASE(messages_take_large_counts),
#if MPI_VERSION < 4
    CASE(a_count_that_this_mpi_cannot_take_is_an_error),
#endif
    {0},
};
