/* Buffers in every kind of memory. Only real verbs move the wrong pages through a stale registration. */
#include "exchange.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    AREA_BYTES = 256 * KIB,
    BLOCK_BYTES = 24 * KIB,
    ROUNDS = 3,
};

typedef void page_change(unsigned char *area);

static unsigned char *map_area(void *address, size_t bytes, int flags)
{
    void *area = mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    REQUIRE(area != MAP_FAILED);
    return area;
}

static struct exchange exchange_in(unsigned char *send, unsigned char *receive)
{
    REQUIRE(world_size() * BLOCK_BYTES + 2 * GUARD_BYTES < AREA_BYTES);
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, BLOCK_BYTES, layout_basic(MPI_BYTE, 1));
    exchange.send.memory = send;
    exchange.receive.memory = receive;
    return exchange;
}

/* The count of registrations shows a stale one on any transport. */
static void run_while_pages_change(page_change *change)
{
    unsigned char *send = map_area(NULL, AREA_BYTES, 0);
    unsigned char *receive = map_area(NULL, AREA_BYTES, 0);
    struct exchange exchange = exchange_in(send, receive);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t before = bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS);
        exchange_run(&exchange);
        CHECK(bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS) >= before + 2, "round %d used an old registration", round);
        change(send);
        change(receive);
    }
    munmap(send, AREA_BYTES);
    munmap(receive, AREA_BYTES);
}

static void unmap_and_map(unsigned char *area)
{
    REQUIRE(munmap(area, AREA_BYTES) == 0);
    REQUIRE(map_area(area, AREA_BYTES, MAP_FIXED_NOREPLACE) == area);
}

static void map_over(unsigned char *area)
{
    map_area(area, AREA_BYTES, MAP_FIXED);
}

static void unmap_and_map_one_page(unsigned char *area)
{
    size_t page_bytes = (size_t)getpagesize();
    unsigned char *page = area + BLOCK_BYTES / page_bytes * page_bytes;
    REQUIRE(munmap(page, page_bytes) == 0);
    REQUIRE(map_area(page, page_bytes, MAP_FIXED_NOREPLACE) == page);
}

static void discard(unsigned char *area)
{
    REQUIRE(madvise(area, AREA_BYTES, MADV_DONTNEED) == 0);
}

static void move_away(unsigned char *area)
{
    unsigned char *elsewhere = map_area(NULL, AREA_BYTES, 0);
    REQUIRE(mremap(area, AREA_BYTES, AREA_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere) == elsewhere);
    REQUIRE(map_area(area, AREA_BYTES, MAP_FIXED_NOREPLACE) == area);
    munmap(elsewhere, AREA_BYTES);
}

static void move_other_pages_in(unsigned char *area)
{
    unsigned char *other = map_area(NULL, AREA_BYTES, 0);
    REQUIRE(mremap(other, AREA_BYTES, AREA_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, area) == area);
}

static void unmap_behind_the_c_library(unsigned char *area)
{
    REQUIRE(syscall(SYS_munmap, area, AREA_BYTES) == 0);
    REQUIRE(map_area(area, AREA_BYTES, MAP_FIXED_NOREPLACE) == area);
}

static void new_pages_at_the_same_address_after_munmap(void)
{
    run_while_pages_change(unmap_and_map);
}

static void new_pages_mapped_over_the_old(void)
{
    run_while_pages_change(map_over);
}

static void one_new_page_inside_a_buffer(void)
{
    run_while_pages_change(unmap_and_map_one_page);
}

static void new_pages_after_madvise(void)
{
    run_while_pages_change(discard);
}

static void new_pages_after_mremap_took_the_old_away(void)
{
    run_while_pages_change(move_away);
}

static void new_pages_that_mremap_moved_in(void)
{
    run_while_pages_change(move_other_pages_in);
}

static void new_pages_after_a_raw_system_call(void)
{
    run_while_pages_change(unmap_behind_the_c_library);
}

/* The smaller size comes from the heap, which malloc_trim gives back. glibc always maps the larger by itself. */
static void new_pages_after_free_and_malloc(void)
{
    const size_t sizes[] = {AREA_BYTES, (size_t)40 * MIB};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        unsigned char *send = malloc(sizes[round / ROUNDS]);
        unsigned char *receive = malloc(sizes[round / ROUNDS]);
        REQUIRE(send != NULL && receive != NULL);
        struct exchange exchange = exchange_in(send, receive);
        exchange_run(&exchange);
        free(receive);
        free(send);
        malloc_trim(0);
    }
}

static void read_only_send_buffer(void)
{
    unsigned char *send = map_area(NULL, AREA_BYTES, 0);
    struct exchange exchange = exchange_in(send, NULL);
    exchange_prepare(&exchange);
    REQUIRE(mprotect(send, AREA_BYTES, PROT_READ) == 0);
    exchange_post(&exchange);
    exchange_wait(&exchange);
    exchange_finish(&exchange);
    munmap(send, AREA_BYTES);
}

static void unaligned_buffers(void)
{
    static unsigned char send[AREA_BYTES];
    static unsigned char receive[AREA_BYTES];
    for (int offset = 1; offset < 8; offset += 2) {
        struct exchange exchange = exchange_in(send + offset, receive + 4096 - GUARD_BYTES - offset);
        buffer_set_blocks(&exchange.send, 4093 + offset, layout_basic(MPI_BYTE, 1));
        buffer_set_blocks(&exchange.receive, 4093 + offset, layout_basic(MPI_BYTE, 1));
        exchange_run(&exchange);
    }
}

static void buffers_on_the_stack(void)
{
    unsigned char send[AREA_BYTES];
    unsigned char receive[AREA_BYTES];
    struct exchange exchange = exchange_in(send, receive);
    for (exchange.call = 0; exchange.call < CALLS; exchange.call++) {
        exchange_run(&exchange);
    }
}

/* The two buffers share a page, slide over what earlier calls registered, and swap places. */
static void regions_that_overlap_earlier_ones(void)
{
    unsigned char *area = map_area(NULL, (size_t)3 * AREA_BYTES, 0);
    size_t buffer_bytes = (size_t)world_size() * BLOCK_BYTES + (size_t)2 * GUARD_BYTES;
    const size_t shifts[] = {20000, 20000, 0, 30001, 10000, 30001, 0};
    for (int i = 0; i < LENGTH(shifts); i++) {
        unsigned char *low = area + shifts[i];
        unsigned char *high = low + buffer_bytes;
        struct exchange exchange = i % 2 == 0 ? exchange_in(low, high) : exchange_in(high, low);
        exchange_run(&exchange);
    }
    munmap(area, (size_t)3 * AREA_BYTES);
}

static void two_calls_in_flight_from_one_send_buffer(void)
{
    struct exchange first = exchange_in(NULL, NULL);
    struct exchange second = exchange_in(NULL, NULL);
    exchange_prepare(&first);
    exchange_prepare(&second);
    buffer_release(&second.send);
    second.send.memory = first.send.memory;
    second.salt = first.salt;
    exchange_post(&first);
    exchange_post(&second);
    exchange_wait(&first);
    exchange_wait(&second);
    exchange_finish(&second);
    exchange_finish(&first);
}

/* The last rank posts late, so the others' requests are surely in flight. Their data must move afterwards. */
static void interrupt_a_call(void (*interruption)(const struct exchange *exchange))
{
    struct exchange exchange = exchange_in(NULL, NULL);
    bool last = world_rank() == world_size() - 1;
    exchange_prepare(&exchange);
    if (!last) {
        exchange_post(&exchange);
        interruption(&exchange);
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    if (last) {
        exchange_post(&exchange);
        interruption(&exchange);
    }
    exchange_wait(&exchange);
    exchange_finish(&exchange);
    exchange_run(&exchange);
}

/* The child leaves through exit, so that the library's destructors run in it. */
static void fork_a_child(const struct exchange *exchange)
{
    unsigned char *copy = malloc(exchange->send.bytes);
    REQUIRE(copy != NULL);
    memcpy(copy, exchange->send.memory, exchange->send.bytes);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        bool inherited = memcmp(copy, exchange->send.memory, exchange->send.bytes) == 0;
        buffer_clear(&exchange->send);
        buffer_clear(&exchange->receive);
        exit(inherited ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    /* A write beside the blocks makes the kernel decide who keeps a page that the two share. */
    *(volatile unsigned char *)exchange->receive.memory = exchange->receive.filler;
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0, "the child ended with status %#x", status);
    free(copy);
}

static void run_a_shell(const struct exchange *exchange)
{
    (void)exchange;
    int status = system("exit 7"); /* NOLINT(cert-env33-c) */
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 7, "the shell ended with status %#x", status);
}

static void fork_with_a_request_in_flight(void)
{
    interrupt_a_call(fork_a_child);
}

static void system_with_a_request_in_flight(void)
{
    interrupt_a_call(run_a_shell);
}

const struct test_case MEMORY_CASES[] = {
    CASE(new_pages_at_the_same_address_after_munmap),
    CASE(new_pages_mapped_over_the_old),
    CASE(one_new_page_inside_a_buffer),
    CASE(new_pages_after_madvise),
    CASE(new_pages_after_mremap_took_the_old_away),
    CASE(new_pages_after_free_and_malloc),
    CASE(read_only_send_buffer),
    CASE(unaligned_buffers),
    CASE(buffers_on_the_stack),
    CASE(regions_that_overlap_earlier_ones),
    CASE(two_calls_in_flight_from_one_send_buffer),
    CASE(fork_with_a_request_in_flight),
    CASE(system_with_a_request_in_flight),
    {0},
};

/* Open MPI's release hook misses these, so they need BLUEJAY_CACHE=0. */
const struct test_case UNWATCHED_CASES[] = {
    CASE(new_pages_that_mremap_moved_in),
    CASE(new_pages_after_a_raw_system_call),
    {0},
};
