/* How often memory is registered, and how much stays so. All these cases expect BLUEJAY_CACHE=4MiB. */
#include "exchange.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHE_BYTES = 4 * MIB,
    REPEATS = 1000,
};

static uint64_t registrations(void)
{
    return bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS);
}

static uint64_t registered_bytes(void)
{
    return bluejay_counter(BLUEJAY_COUNTER_REGISTERED_BYTES);
}

/* Memory from malloc might lie inside a registration that an earlier case left. */
static void map_fresh_pages(struct buffer *buffer)
{
    buffer_arrange(buffer);
    buffer_release(buffer);
    buffer->memory = mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(buffer->memory != MAP_FAILED);
}

/* Its buffers last over many runs, until free_buffers. */
static struct exchange lasting_exchange(int buffer_bytes, const struct layout *layout)
{
    int count = buffer_bytes / world_size() / (int)layout->extent;
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, count, layout);
    map_fresh_pages(&exchange.send);
    map_fresh_pages(&exchange.receive);
    return exchange;
}

static void free_buffers(const struct exchange *exchange)
{
    munmap(exchange->send.memory, exchange->send.bytes);
    munmap(exchange->receive.memory, exchange->receive.bytes);
}

static uint64_t registrations_for(struct exchange *exchange, int calls)
{
    uint64_t before = registrations();
    for (int i = 0; i < calls; i++) {
        exchange_run(exchange);
    }
    return registrations() - before;
}

static void a_thousand_calls_register_each_buffer_once(void)
{
    struct exchange exchange = lasting_exchange(16 * KIB, layout_int());
    uint64_t made = registrations_for(&exchange, REPEATS);
    CHECK(made == 2, "a send and a receive buffer took %" PRIu64 " registrations", made);
    free_buffers(&exchange);
}

static void pinned_memory_stays_bounded_over_small_large_larger_small(void)
{
    const int sizes[] = {KIB, MIB, 3 * MIB, 12 * MIB, KIB, MIB, MIB, MIB};
    struct exchange exchanges[LENGTH(sizes)];
    for (int i = 0; i < LENGTH(sizes); i++) {
        exchanges[i] = lasting_exchange(sizes[i], i % 2 == 0 ? layout_vector(2, 8, 9, layout_int()) : layout_int());
        exchange_run(&exchanges[i]);
        CHECK(registered_bytes() <= CACHE_BYTES, "%" PRIu64 " bytes stay registered after buffers of %d bytes",
              registered_bytes(), sizes[i]);
    }
    for (int i = 0; i < LENGTH(sizes); i++) {
        free_buffers(&exchanges[i]);
    }
}

static void the_least_recently_used_buffers_go_first(void)
{
    struct exchange favourite = lasting_exchange(MIB / 2, layout_int());
    struct exchange others[8];
    exchange_run(&favourite);
    for (int i = 0; i < LENGTH(others); i++) {
        others[i] = lasting_exchange(MIB / 2, layout_int());
        exchange_run(&others[i]);
        CHECK(registrations_for(&favourite, 1) == 0, "the buffers in constant use were dropped for number %d", i);
    }
    CHECK(registrations_for(&others[0], 1) == 2, "the oldest buffers outlasted a full cache");
    for (int i = 0; i < LENGTH(others); i++) {
        free_buffers(&others[i]);
    }
    free_buffers(&favourite);
}

static void derived_types_are_packed_into_pooled_memory(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 500, layout_vector(2, 1, 2, layout_int()));
    exchange_run(&exchange);
    uint64_t made = registrations_for(&exchange, 50);
    CHECK(made == 0, "repeating a call took %" PRIu64 " registrations", made);
}

static void bluejay_alloc_gives_zeroed_pages(void)
{
    unsigned char *memory = bluejay_alloc(10000);
    REQUIRE(memory != NULL);
    CHECK((uintptr_t)memory % (uintptr_t)getpagesize() == 0, "%p does not start a page", (void *)memory);
    for (int i = 0; i < 10000; i++) {
        CHECK(memory[i] == 0, "byte %d is %d", i, memory[i]);
    }
    bluejay_free(memory);
    bluejay_free(NULL);
    CHECK(bluejay_alloc(SIZE_MAX) == NULL, "bluejay_alloc found SIZE_MAX bytes");
}

/* It is larger than the cache, and each call uses another part of it. */
static void memory_from_bluejay_alloc_stays_registered_until_it_is_freed(void)
{
    const size_t bytes = (size_t)2 * CACHE_BYTES;
    unsigned char *send = bluejay_alloc(bytes);
    unsigned char *receive = bluejay_alloc(bytes);
    REQUIRE(send != NULL && receive != NULL);
    uint64_t before = registrations();
    for (size_t offset = 0; offset < bytes; offset += MIB) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 1000, layout_int());
        exchange.send.memory = send + offset;
        exchange.receive.memory = receive + offset;
        exchange_run(&exchange);
    }
    CHECK(registrations() - before == 2, "two allocations took %" PRIu64 " registrations", registrations() - before);
    uint64_t held = registered_bytes();
    bluejay_free(send);
    bluejay_free(receive);
    CHECK(held - registered_bytes() == 2 * bytes, "freeing released %" PRIu64 " bytes", held - registered_bytes());
}

const struct test_case CACHE_CASES[] = {
    CASE(a_thousand_calls_register_each_buffer_once),
    CASE(the_least_recently_used_buffers_go_first),
    {0},
};

/* These hold too where the library cannot see memory being released. */
const struct test_case PINNING_CASES[] = {
    CASE(pinned_memory_stays_bounded_over_small_large_larger_small),
    CASE(derived_types_are_packed_into_pooled_memory),
    CASE(bluejay_alloc_gives_zeroed_pages),
    CASE(memory_from_bluejay_alloc_stays_registered_until_it_is_freed),
    {0},
};
