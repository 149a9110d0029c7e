/* An offloaded request among ordinary ones, in each of MPI's wait and test calls. */
#include "exchange.h"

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
    TAG = 42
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

static int wait_all_unseen(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    REQUIRE(PMPI_Waitall(REQUESTS, requests, statuses) == MPI_SUCCESS);
    return list_all(indices);
}

static int wait_some_unseen(MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    int count;
    REQUIRE(PMPI_Waitsome(REQUESTS, requests, &count, indices, statuses) == MPI_SUCCESS && count > 0);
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
    PMPI_Wait(&exchange.request, MPI_STATUS_IGNORE);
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

static void get_status_sees_the_end_and_keeps_the_request(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 100, layout_vector(2, 1, 3, layout_int()));
    exchange_prepare(&exchange);
    exchange_post(&exchange);
    for (int done = false; !done;) {
        MPI_Request_get_status(exchange.request, &done, MPI_STATUS_IGNORE);
    }
    CHECK(exchange_has_arrived(&exchange), "the request was complete before its data");
    exchange_wait(&exchange);
    exchange_finish(&exchange);
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
    exchange_prepare(&exchange);
    exchange_post(&exchange);
    for (int done = false; !done;) {
        MPI_Request_get_status_all(1, &exchange.request, &done, MPI_STATUSES_IGNORE);
    }
    exchange_wait(&exchange);
    exchange_finish(&exchange);
#endif
}

const struct test_case REQUESTS_CASES[] = {
    CASE(mixed_in_waitall),
    CASE(mixed_in_testall),
    CASE(mixed_in_waitany),
    CASE(mixed_in_testany),
    CASE(mixed_in_waitsome),
    CASE(mixed_in_testsome),
    CASE(waits_that_go_straight_to_pmpi),
    CASE(test_says_no_until_the_last_rank_has_posted),
    CASE(get_status_sees_the_end_and_keeps_the_request),
    {0},
};
