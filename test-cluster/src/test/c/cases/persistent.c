/* Persistent requests. requests.c has them in every wait and test call. */
#include "exchange.h"

#include <sys/mman.h>

enum {
    STARTS = 3,
    MAPPED_BYTES = MIB,
};

static int uneven_count(int from, int to)
{
    return (from + to) % 3 * 2500;
}

static struct exchange describe(MPI_Comm comm, enum call call, const struct layout *layout)
{
    struct exchange exchange = call_is_even(call) ? exchange_even(comm, call, 3000, layout)
                                                  : exchange_uneven(comm, call, uneven_count, layout);
    exchange.root = exchange.peers - 1;
    return exchange;
}

static void start_several_times(struct exchange *exchange)
{
    for (int start = 0; start < STARTS; start++) {
        exchange_run(exchange);
    }
}

static void live(struct exchange exchange)
{
    exchange_init(&exchange);
    start_several_times(&exchange);
    exchange_free(&exchange);
}

static void every_start_moves_new_data(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        live(describe(MPI_COMM_WORLD, NONBLOCKING[i], layout_int()));
    }
}

static void persistent_broadcasts_from_every_root(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IBCAST, 5000, layout_int());
    for (exchange.root = 0; exchange.root < exchange.peers; exchange.root++) {
        live(exchange);
    }
}

static void persistent_requests_in_place(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        struct exchange exchange = describe(MPI_COMM_WORLD, NONBLOCKING[i], layout_int());
        exchange.in_place = true;
        live(exchange);
    }
}

static void persistent_requests_of_nothing(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        live(exchange_even(MPI_COMM_WORLD, NONBLOCKING[i], 0, layout_int()));
    }
}

static void a_request_outlives_its_communicator_and_types(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        MPI_Comm part;
        MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, -world_rank(), &part);
        struct exchange exchange = describe(part, NONBLOCKING[i], layout_vector(2, 1, 3, layout_int()));
        exchange_init(&exchange);
        MPI_Comm_free(&part);
        layouts_free_types();
        exchange.comm = MPI_COMM_WORLD; /* for the salt */
        start_several_times(&exchange);
        exchange_free(&exchange);
    }
}

static void persistent_requests_on_a_communicator_made_past_the_library(void)
{
    MPI_Comm unseen;
    PMPI_Comm_dup(MPI_COMM_WORLD, &unseen);
    live(describe(unseen, IALLGATHER, layout_int()));
    live(describe(unseen, IBCAST, layout_int()));
    MPI_Comm_free(&unseen);
}

static void ranks_start_their_requests_in_different_orders(void)
{
    struct exchange exchanges[NONBLOCKING_CALLS + 1];
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchanges[i] = describe(MPI_COMM_WORLD, NONBLOCKING[i % NONBLOCKING_CALLS], layout_int());
        exchange_init(&exchanges[i]);
    }
    struct exchange between = describe(MPI_COMM_WORLD, IALLGATHER, layout_int());
    for (int start = 0; start < STARTS; start++) {
        for (int i = 0; i < LENGTH(exchanges); i++) {
            exchange_prepare(&exchanges[i]);
        }
        exchange_prepare(&between);
        for (int i = 0; i < LENGTH(exchanges); i++) {
            exchange_post(&exchanges[(i * (1 + world_rank() % 6) + start * world_rank()) % LENGTH(exchanges)]);
            if (i == world_rank() % LENGTH(exchanges)) {
                exchange_post(&between);
            }
        }
        for (int i = 0; i < LENGTH(exchanges); i++) {
            exchange_wait(&exchanges[i]);
            exchange_finish(&exchanges[i]);
        }
        exchange_wait(&between);
        exchange_finish(&between);
    }
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchange_free(&exchanges[i]);
    }
}

static void a_start_is_incomplete_until_the_last_rank_has_made_it(void)
{
    struct exchange exchange = describe(MPI_COMM_WORLD, IALLGATHER, layout_int());
    exchange_init(&exchange);
    MPI_Request handle = exchange.request;
    exchange_prepare(&exchange);
    int done = false;
    if (exchange.rank != 0) {
        exchange_post(&exchange);
        MPI_Test(&exchange.request, &done, MPI_STATUS_IGNORE);
        CHECK(!done, "the start completed without rank 0");
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    if (exchange.rank == 0) {
        exchange_post(&exchange);
    }
    while (!done) {
        MPI_Test(&exchange.request, &done, MPI_STATUS_IGNORE);
        CHECK(exchange.request == handle, "MPI_Test has changed the handle");
    }
    exchange_finish(&exchange);
    exchange_free(&exchange);
}

static void a_request_that_is_never_started_is_no_call(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        enum bluejay_collective collective = call_collective(NONBLOCKING[i]);
        uint64_t calls = bluejay_collective_counter(collective, BLUEJAY_COUNTER_CALLS);
        struct exchange idle = describe(MPI_COMM_WORLD, NONBLOCKING[i], layout_int());
        exchange_init(&idle);
        exchange_wait(&idle);
        CHECK(bluejay_collective_counter(collective, BLUEJAY_COUNTER_CALLS) == calls, "an init counts as a call");
        /* Some ranks free it before they make the next, and some after. */
        if (world_rank() % 2 == 0) {
            exchange_free(&idle);
        }
        live(describe(MPI_COMM_WORLD, NONBLOCKING[i], layout_int()));
        exchange_free(&idle);
    }
}

static void a_freed_requests_handle_may_become_an_ordinary_one(void)
{
    for (int round = 0; round < 10; round++) {
        live(exchange_even(MPI_COMM_WORLD, NONBLOCKING[round % NONBLOCKING_CALLS], 1, layout_int()));
        int received = -1;
        MPI_Request requests[2];
        MPI_Recv_init(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
        MPI_Send_init(&round, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
        MPI_Start(&requests[0]);
        MPI_Start(&requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK(received == round, "received %d in round %d", received, round);
        MPI_Request_free(&requests[0]);
        MPI_Request_free(&requests[1]);
    }
}

static void *map_at(void *address)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address != NULL ? MAP_FIXED : 0);
    void *memory = mmap(address, MAPPED_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

/* The server's description then holds keys of pages that have gone. */
static void one_rank_replaces_its_pages_between_starts(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        struct exchange exchange = describe(MPI_COMM_WORLD, NONBLOCKING[i], layout_int());
        exchange.send.memory = map_at(NULL);
        exchange.receive.memory = map_at(NULL);
        exchange_init(&exchange);
        for (int start = 0; start < STARTS; start++) {
            exchange_run(&exchange);
            if (exchange.rank == (exchange.root + start) % exchange.peers) {
                map_at(exchange.send.memory);
                map_at(exchange.receive.memory);
            }
        }
        exchange_free(&exchange);
        munmap(exchange.send.memory, MAPPED_BYTES);
        munmap(exchange.receive.memory, MAPPED_BYTES);
    }
}

/* Memory of the library's stays registered even where nothing can be cached. */
static void only_the_first_start_registers(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        struct exchange exchange = describe(MPI_COMM_WORLD, NONBLOCKING[i], layout_int());
        exchange.send.memory = bluejay_alloc(MAPPED_BYTES);
        exchange.receive.memory = bluejay_alloc(MAPPED_BYTES);
        exchange_init(&exchange);
        exchange_run(&exchange);
        uint64_t registrations = bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS);
        exchange_run(&exchange);
        CHECK(bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS) == registrations, "%s registered again",
              call_name(exchange.call));
        exchange_free(&exchange);
        bluejay_free(exchange.send.memory);
        bluejay_free(exchange.receive.memory);
    }
}

const struct test_case PERSISTENT_CASES[] = {
    CASE(every_start_moves_new_data),
    CASE(persistent_broadcasts_from_every_root),
    CASE(persistent_requests_in_place),
    CASE(persistent_requests_of_nothing),
    CASE(a_request_outlives_its_communicator_and_types),
    CASE(persistent_requests_on_a_communicator_made_past_the_library),
    CASE(ranks_start_their_requests_in_different_orders),
    CASE(a_start_is_incomplete_until_the_last_rank_has_made_it),
    CASE(a_request_that_is_never_started_is_no_call),
    CASE(a_freed_requests_handle_may_become_an_ordinary_one),
    CASE(one_rank_replaces_its_pages_between_starts),
    CASE(only_the_first_start_registers),
    {0},
};

/* For when MPI_Wait goes straight to PMPI_Wait, on any one rank. */
static void persistent_requests_stay_on_the_host_and_other_calls_do_not(void)
{
    for (int i = 0; i < NONBLOCKING_CALLS; i++) {
        struct exchange exchange = describe(MPI_COMM_WORLD, NONBLOCKING[i], layout_int());
        exchange_run(&exchange);
        exchange.stays_on_host = true;
        live(exchange);
    }
}

const struct test_case BEHIND_TOOL_CASES[] = {
    CASE(persistent_requests_stay_on_the_host_and_other_calls_do_not),
    {0},
};
