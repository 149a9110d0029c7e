/* Under a locked-memory limit of a few MiB, on real verbs, as a user who is not root. */
#include "errors.h"
#include "exchange.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    OVERSIZED_BYTES = 12 * MIB
};

static int limit_bytes(void)
{
    struct rlimit limit;
    REQUIRE(geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur < OVERSIZED_BYTES);
    return (int)limit.rlim_cur;
}

static struct exchange exchange_of_bytes(MPI_Comm comm, int buffer_bytes)
{
    return exchange_even(comm, IALLTOALL, buffer_bytes / world_size(), layout_basic(MPI_BYTE, 1));
}

/* All stay allocated, so the cache has to let go of registrations that are still valid. */
static void buffers_that_fit_one_at_a_time_work(void)
{
    struct exchange exchanges[6];
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchanges[i] = exchange_of_bytes(MPI_COMM_WORLD, limit_bytes() / 8);
        exchange_prepare(&exchanges[i]);
        exchange_post(&exchanges[i]);
        exchange_wait(&exchanges[i]);
    }
    for (int i = 0; i < LENGTH(exchanges); i++) {
        exchange_finish(&exchanges[i]);
    }
}

static void a_buffer_past_the_limit_fails_with_the_limit_the_need_and_the_remedy(void)
{
    char limit_words[64];
    snprintf(limit_words, sizeof limit_words, "limit is %d MiB", limit_bytes() / MIB);
    MPI_Comm comm = errors_start();
    struct exchange exchange = exchange_of_bytes(comm, OVERSIZED_BYTES);
    exchange_prepare(&exchange);
    int code = exchange_try(&exchange);
    check_error_says(code, limit_words);
    check_error_says(code, "12 MiB");
    check_error_says(code, "ulimit -l");
    exchange_finish_failed(&exchange);

    struct exchange small = exchange_of_bytes(comm, KIB);
    exchange_run(&small);
    errors_stop(&comm);
}

static void parts_of_an_allocation_past_the_limit_are_registered_once(void)
{
    unsigned char *memory = bluejay_alloc(OVERSIZED_BYTES);
    REQUIRE(memory != NULL);
    struct exchange exchange = exchange_of_bytes(MPI_COMM_WORLD, limit_bytes() / 64);
    exchange.send.memory = memory;
    exchange.receive.memory = memory + OVERSIZED_BYTES / 2;
    exchange_run(&exchange);
    uint64_t before = bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS);
    for (int i = 0; i < 3; i++) {
        exchange_run(&exchange);
    }
    CHECK(bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS) == before, "later calls registered memory again");
    bluejay_free(memory);
}

const struct test_case LIMITS_CASES[] = {
    CASE(buffers_that_fit_one_at_a_time_work),
    CASE(a_buffer_past_the_limit_fails_with_the_limit_the_need_and_the_remedy),
    CASE(parts_of_an_allocation_past_the_limit_are_registered_once),
    {0},
};

static void the_host_does_calls_past_the_limit(void)
{
    limit_bytes();
    for (int in_place = 0; in_place <= 1; in_place++) {
        struct exchange large = exchange_of_bytes(MPI_COMM_WORLD, OVERSIZED_BYTES);
        large.in_place = in_place;
        exchange_run(&large);
        struct exchange small = exchange_of_bytes(MPI_COMM_WORLD, KIB);
        exchange_run(&small);
    }
}

/* In `auto`, with BLUEJAY_THRESHOLD=0. */
const struct test_case PAST_LIMITS_CASES[] = {CASE(the_host_does_calls_past_the_limit), {0}};
