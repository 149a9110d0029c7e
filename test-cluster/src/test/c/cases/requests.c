/* Offloaded requests among ordinary ones, persistent or not, in each of MPI's wait and test calls. */
#include "exchange.h"
#include "newer.h"

enum {
    RECEIVE,
    CONTIGUOUS_ALLTOALL,
    NULL_REQUEST,
    SEND,
    DERIVED_ALLTOALL,
    BARRIER,
    REQUESTS,
};

enum {
    TAG = 42,
    PERSISTENT_COLLECTIVES = 4,
};

/* Tries to complete some of the requests. Returns how many it did, with their indices and statuses. */
typedef int completer(MPI_Request *requests, int *indices, MPI_Status *statuses);

struct mix {
    struct exchange contiguous;
    struct exchange derived;
    int rank;
    int previous_rank;
    int received;
    MPI_Request requests[REQUESTS];
};

static void post_mix(struct mix *mix)
{
    mix->contiguous = exchange_even(MPI_COMM_WORLD, IALLTOALL, 10000, layout_int());
    mix->derived = exchange_even(MPI_COMM_WORLD, IALLTOALLV, 1000, layout_vector(2, 1, 3, layout_int()));
    mix->rank = world_rank();
    mix->previous_rank = (mix->rank + world_size() - 1) % world_size();
    exchange_prepare(&mix->contiguous);
    exchange_prepare(&mix->derived);
    MPI_Irecv(&mix->received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &mix->requests[RECEIVE]);
    exchange_post(&mix->contiguous);
    MPI_Isend(&mix->rank, 1, MPI_INT, (mix->rank + 1) % world_size(), TAG, MPI_COMM_WORLD, &mix->requests[SEND]);
    exchange_post(&mix->derived);
    MPI_Ibarrier(MPI_COMM_WORLD, &mix->requests[BARRIER]);
    mix->requests[CONTIGUOUS_ALLTOALL] = mix->contiguous.request;
    mix->requests[DERIVED_ALLTOALL] = mix->derived.request;
    mix->requests[NULL_REQUEST] = MPI_REQUEST_NULL;
}

static void check_completed(struct mix *mix, int index, const MPI_Status *status)
{
    CHECK(mix->requests[index] == MPI_REQUEST_NULL, "request %d completed but was not freed", index);
    if (index == RECEIVE) {
        CHECK(mix->received == mix->previous_rank && status->MPI_SOURCE == mix->previous_rank && status->MPI_TAG == TAG,
              "received %d from rank %d with tag %d", mix->received, status->MPI_SOURCE, status->MPI_TAG);
    } else if (index == CONTIGUOUS_ALLTOALL || index == DERIVED_ALLTOALL) {
        int cancelled;
        MPI_Test_cancelled(status, &cancelled);
        CHECK(!cancelled, "request %d counts as cancelled", index);
        exchange_finish(index == CONTIGUOUS_ALLTOALL ? &mix->contiguous : &mix->derived);
    }
}

static void complete_mix(completer *complete)
{
    struct mix mix;
    post_mix(&mix);
    bool done[REQUESTS] = {[NULL_REQUEST] = true};
    for (int left = REQUESTS - 1; left > 0;) {
        int indices[REQUESTS];
        MPI_Status statuses[REQUESTS];
        int completed = complete(mix.requests, indices, statuses);
        for (int i = 0; i < completed; i++) {
            if (indices[i] != NULL_REQUEST) {
                REQUIRE(!done[indices[i]]);
                done[indices[i]] = true;
                check_completed(&mix, indices[i], &statuses[i]);
                left--;
            }
        }
    }
}

/* As MPI_Startall has them, with no null request. Each place of the mix has a persistent one. */
struct persistent_mix {
    struct exchange collectives[PERSISTENT_COLLECTIVES];
    MPI_Request requests[REQUESTS];
    int sent;
    int received;
};

static const int PLACES[PERSISTENT_COLLECTIVES] = {CONTIGUOUS_ALLTOALL, NULL_REQUEST, DERIVED_ALLTOALL, BARRIER};

static void init_mix(struct persistent_mix *mix)
{
    const enum call calls[PERSISTENT_COLLECTIVES] = {IALLTOALL, IBCAST, IALLTOALLW, IALLGATHERV};
    for (int i = 0; i < PERSISTENT_COLLECTIVES; i++) {
        mix->collectives[i] =
            exchange_even(MPI_COMM_WORLD, calls[i], 1500, layout_vector(2, 1, 1 + i / 2, layout_int()));
        exchange_init(&mix->collectives[i]);
        mix->requests[PLACES[i]] = mix->collectives[i].request;
    }
    MPI_Recv_init(&mix->received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &mix->requests[RECEIVE]);
    MPI_Send_init(&mix->sent, 1, MPI_INT, (world_rank() + 1) % world_size(), TAG, MPI_COMM_WORLD, &mix->requests[SEND]);
}

static void check_ended(struct persistent_mix *mix, int index, const MPI_Status *status)
{
    CHECK(index != RECEIVE || (mix->received == mix->sent && status->MPI_TAG == TAG), "received %d with tag %d",
          mix->received, status->MPI_TAG);
    for (int i = 0; i < PERSISTENT_COLLECTIVES; i++) {
        if (PLACES[i] == index) {
            CHECK(mix->requests[index] == mix->collectives[i].request, "request %d has changed", index);
            exchange_finish(&mix->collectives[i]);
        }
    }
}

static void start_and_complete(struct persistent_mix *mix, completer *complete)
{
    for (int i = 0; i < PERSISTENT_COLLECTIVES; i++) {
        exchange_prepare(&mix->collectives[i]);
    }
    mix->sent++;
    REQUIRE(MPI_Startall(REQUESTS, mix->requests) == MPI_SUCCESS);
    bool done[REQUESTS] = {false};
    for (int left = REQUESTS; left > 0;) {
        int indices[REQUESTS];
        MPI_Status statuses[REQUESTS];
        int completed = complete(mix->requests, indices, statuses);
        for (int i = 0; i < completed; i++, left--) {
            REQUIRE(!done[indices[i]]);
            done[indices[i]] = true;
            check_ended(mix, indices[i], &statuses[i]);
        }
    }
    int index;
    MPI_Waitany(REQUESTS, mix->requests, &index, MPI_STATUS_IGNORE);
    CHECK(index == MPI_UNDEFINED, "request %d is still active", index);
}

static int list_all(int *indices)
{
    for (int i = 0; i < REQUESTS; i++) {
        indices[i] = i;
    }
    return REQUESTS;
}

static int wait_all(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    REQUIRE(MPI_Waitall(REQUESTS, requests, statuses) == MPI_SUCCESS);
    return list_all(indices);
}

static int test_all(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    int done;
    REQUIRE(MPI_Testall(REQUESTS, requests, &done, statuses) == MPI_SUCCESS);
    return done ? list_all(indices) : 0;
}

static int wait_any(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    REQUIRE(MPI_Waitany(REQUESTS, requests, indices, statuses) == MPI_SUCCESS && *indices != MPI_UNDEFINED);
    return 1;
}

static int test_any(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    int done;
    REQUIRE(MPI_Testany(REQUESTS, requests, indices, &done, statuses) == MPI_SUCCESS);
    REQUIRE(!done || *indices != MPI_UNDEFINED);
    return done;
}

static int wait_some(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    int count;
    REQUIRE(MPI_Waitsome(REQUESTS, requests, &count, indices, statuses) == MPI_SUCCESS && count > 0);
    return count;
}

static int test_some(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    int count;
    REQUIRE(MPI_Testsome(REQUESTS, requests, &count, indices, statuses) == MPI_SUCCESS && count != MPI_UNDEFINED);
    return count;
}

static void mixed_in_waitall(void)
{
    complete_mix(wait_all);
}

static void mixed_in_testall(void)
{
    complete_mix(test_all);
}

static void mixed_in_waitany(void)
{
    complete_mix(wait_any);
}

static void mixed_in_testany(void)
{
    complete_mix(test_any);
}

static void mixed_in_waitsome(void)
{
    complete_mix(wait_some);
}

static void mixed_in_testsome(void)
{
    complete_mix(test_some);
}

static void persistent_ones_mixed_in_startall_and_every_wait_and_test(void)
{
    completer *const completers[] = {wait_all, test_all, wait_any, test_any, wait_some, test_some};
    struct persistent_mix mix = {0};
    init_mix(&mix);
    for (int i = 0; i < LENGTH(completers); i++) {
        start_and_complete(&mix, completers[i]);
    }
    MPI_Request_free(&mix.requests[RECEIVE]);
    MPI_Request_free(&mix.requests[SEND]);
    for (int i = 0; i < PERSISTENT_COLLECTIVES; i++) {
        exchange_free(&mix.collectives[i]);
    }
}

static int wait_all_unseen(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    REQUIRE(PAST_THE_LIBRARY(MPI_Waitall)(REQUESTS, requests, statuses) == MPI_SUCCESS);
    return list_all(indices);
}

static int wait_some_unseen(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    int count;
    REQUIRE(PAST_THE_LIBRARY(MPI_Waitsome)(REQUESTS, requests, &count, indices, statuses) == MPI_SUCCESS && count > 0);
    return count;
}

/* As a tool in front of the library makes them. */
static void waits_that_go_straight_to_pmpi(void)
{
    complete_mix(wait_all_unseen);
    complete_mix(wait_some_unseen);
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 100, layout_int());
    exchange_prepare(&exchange);
    exchange_post(&exchange);
    PAST_THE_LIBRARY(MPI_Wait)(&exchange.request, MPI_STATUS_IGNORE);
    exchange_finish(&exchange);
}

static void test_says_no_until_the_last_rank_has_posted(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 100, layout_int());
    exchange_prepare(&exchange);
    int done = false;
    if (world_rank() != 0) {
        exchange_post(&exchange);
        MPI_Test(&exchange.request, &done, MPI_STATUS_IGNORE);
        CHECK(!done, "the call completed without rank 0");
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        exchange_post(&exchange);
    }
    while (!done) {
        MPI_Test(&exchange.request, &done, MPI_STATUS_IGNORE);
    }
    exchange_finish(&exchange);
}

enum {
    PEEKS = 4
};

static bool peek(int how, MPI_Request request)
{
    MPI_Request requests[] = {MPI_REQUEST_NULL, request};
    int done = false;
    int indices[] = {1, 1};
    if (how == 0) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    } else if (how == 1) {
        MPI_Request_get_status_all(2, requests, &done, MPI_STATUSES_IGNORE);
    } else if (how == 2) {
        MPI_Request_get_status_any(2, requests, indices, &done, MPI_STATUS_IGNORE);
    } else {
        MPI_Request_get_status_some(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    }
    CHECK(done == 0 || (done == 1 && indices[0] == 1), "%d are done, from index %d", done, indices[0]);
    return done;
}

static void get_status_sees_the_end_and_keeps_the_request(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 100, layout_vector(2, 1, 3, layout_int()));
    for (int round = 0; round < 2 * PEEKS; round++) {
        if (round == PEEKS) {
            exchange_init(&exchange);
        }
        exchange_prepare(&exchange);
        exchange_post(&exchange);
        while (!peek(round % PEEKS, exchange.request)) {
        }
        CHECK(exchange_has_arrived(&exchange), "the request was complete before its data");
        exchange_wait(&exchange);
        exchange_finish(&exchange);
    }
    exchange_free(&exchange);
}

const struct test_case REQUESTS_CASES[] = {
    CASE(mixed_in_waitall),
    CASE(mixed_in_testall),
    CASE(mixed_in_waitany),
    CASE(mixed_in_testany),
    CASE(mixed_in_waitsome),
    CASE(mixed_in_testsome),
    CASE(persistent_ones_mixed_in_startall_and_every_wait_and_test),
    CASE(waits_that_go_straight_to_pmpi),
    CASE(test_says_no_until_the_last_rank_has_posted),
    CASE(get_status_sees_the_end_and_keeps_the_request),
    {0},
};
