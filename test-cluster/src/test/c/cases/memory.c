/* Buffers in every kind of memory, and calls that a fork interrupts. */
#include "area.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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
    for (exchange.call = 0; exchange.call < ALLTOALLS; exchange.call++) {
        exchange_run(&exchange);
    }
}

/* The two buffers share a page, slide over what earlier calls registered, and swap places. */
static void regions_that_overlap_earlier_ones(void)
{
    unsigned char *area = map_area(NULL, (size_t)3 * AREA_BYTES, 0);
    size_t buffer_bytes = (size_t)world_size() * AREA_BLOCK_BYTES + (size_t)2 * GUARD_BYTES;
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
    CASE(read_only_send_buffer),
    CASE(unaligned_buffers),
    CASE(buffers_on_the_stack),
    CASE(regions_that_overlap_earlier_ones),
    CASE(two_calls_in_flight_from_one_send_buffer),
    CASE(fork_with_a_request_in_flight),
    CASE(system_with_a_request_in_flight),
    {0},
};
