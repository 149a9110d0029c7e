/* What else looks at a rank's memory: UCX, valgrind, the kernel, and the program itself. Each suite needs its own run.
 */
#include "area.h"
#include "errors.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
    UCM_EVENT_VM_UNMAPPED = 1 << 17,
    ADVICE_TO_COLLAPSE = 25,
    HUGE_PAGE_BYTES = 2 * MIB,
};

/* The event begins with the address of the pages. */
typedef void ucm_handler(int type, void *const *event, void *argument);

static atomic_int unmappings_heard;

static void count_unmapping(int type, void *const *event, void *area)
{
    (void)type;
    unmappings_heard += *event == area;
}

static void ucx_hears_of_pages_that_leave_a_used_buffer(void)
{
    void *library = dlopen("libucm.so.0", RTLD_LAZY | RTLD_NOLOAD);
    REQUIRE(library != NULL);
    signed char (*set_handler)(int, int, ucm_handler *, void *) = dlsym(library, "ucm_set_event_handler");
    void (*unset_handler)(int, ucm_handler *, void *) = dlsym(library, "ucm_unset_event_handler");
    unsigned char *area = map_area(NULL, AREA_BYTES, 0);
    REQUIRE(set_handler(UCM_EVENT_VM_UNMAPPED, 0, count_unmapping, area) == 0);
    struct exchange exchange = exchange_in(area, NULL);
    exchange_run(&exchange);
    madvise(area, AREA_BYTES, MADV_DONTNEED);
    CHECK(atomic_exchange(&unmappings_heard, 0) > 0, "UCX did not hear of madvise");
    int (*own_madvise)(void *, size_t, int) = dlsym(dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD), "madvise");
    own_madvise(area, AREA_BYTES, MADV_DONTNEED);
    CHECK(atomic_exchange(&unmappings_heard, 0) > 0, "UCX did not hear of the madvise that malloc calls");
    munmap(area, AREA_BYTES);
    CHECK(unmappings_heard > 0, "UCX did not hear of munmap");
    unset_handler(UCM_EVENT_VM_UNMAPPED, count_unmapping, area);
}

const struct test_case UCX_CASES[] = {CASE(ucx_hears_of_pages_that_leave_a_used_buffer), {0}};

/* The check of the result branches on every byte. */
static void a_receive_buffer_that_was_never_initialised(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    REQUIRE(preloaded != NULL && strstr(preloaded, "vgpreload_memcheck") != NULL);
    for (enum call call = 0; call < ALLTOALLS; call++) {
        struct exchange exchange = exchange_even(MPI_COMM_WORLD, call, 1000, layout_int());
        exchange_prepare(&exchange);
        struct buffer *receive = &exchange.receive;
        size_t block_bytes = receive->bytes - (size_t)2 * GUARD_BYTES;
        void *undefined = malloc(block_bytes);
        REQUIRE(undefined != NULL);
        memcpy(receive->memory + GUARD_BYTES, *(void *volatile *)&undefined, block_bytes);
        free(undefined);
        exchange_post(&exchange);
        exchange_wait(&exchange);
        exchange_finish(&exchange);
    }
}

const struct test_case VALGRIND_CASES[] = {CASE(a_receive_buffer_that_was_never_initialised), {0}};

static void a_call_stays_on_the_host(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 100, layout_int());
    exchange.stays_on_host = true;
    exchange_run(&exchange);
}

/* main makes the process so before it starts MPI. */
const struct test_case UNDUMPABLE_CASES[] = {CASE(a_call_stays_on_the_host), {0}};

static void a_call_after_the_process_has_become_undumpable(void)
{
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 100, layout_int());
    exchange_run(&exchange);
    REQUIRE(prctl(PR_SET_DUMPABLE, 0UL) == 0);
    exchange_run(&exchange);
}

const struct test_case UNDUMPABLE_LATER_CASES[] = {CASE(a_call_after_the_process_has_become_undumpable), {0}};

/* Blocks that lie this far apart are packed. A GPU's memory looks to the host like the last of them. */
static void blocks_to_pack_that_the_host_cannot_touch_fail_the_call(void)
{
    MPI_Comm comm = errors_start();
    for (int sending = 0; sending <= 1; sending++) {
        size_t bytes = (size_t)world_size() * 33 * MIB;
        unsigned char *area = map_area(NULL, bytes, 0);
        struct exchange exchange = exchange_even(comm, IALLTOALLV, 100, layout_int());
        struct buffer *buffer = sending ? &exchange.send : &exchange.receive;
        buffer->memory = area;
        buffer->gap = 8 * MIB;
        exchange_prepare(&exchange);
        REQUIRE(mprotect(area + MIB, bytes - MIB, PROT_NONE) == 0);
        check_error_says(exchange_try(&exchange), sending ? "not all readable" : "not all writable");
        REQUIRE(mprotect(area, bytes, PROT_READ | PROT_WRITE) == 0);
        exchange_finish_failed(&exchange);
        munmap(area, bytes);
    }
    errors_stop(&comm);
}

const struct test_case UNCOPYABLE_CASES[] = {CASE(blocks_to_pack_that_the_host_cannot_touch_fail_the_call), {0}};

static long kib_in_huge_pages(void)
{
    static const char field[] = "AnonHugePages:";
    FILE *sums = fopen("/proc/self/smaps_rollup", "re");
    REQUIRE(sums != NULL);
    long kib = 0;
    for (char line[256]; fgets(line, sizeof line, sums) != NULL;) {
        kib += strncmp(line, field, strlen(field)) == 0 ? strtol(line + strlen(field), NULL, 10) : 0;
    }
    fclose(sums);
    return kib;
}

/* The buffer fills half of a huge page. Another such page shows whether this kernel gathers any. */
static void a_buffer_in_constant_use_moves_into_a_huge_page(void)
{
    size_t bytes = (size_t)3 * HUGE_PAGE_BYTES;
    unsigned char *area = map_area(NULL, bytes, 0);
    unsigned char *aligned = area + (-(uintptr_t)area & (HUGE_PAGE_BYTES - 1));
    long before = kib_in_huge_pages();
    aligned[HUGE_PAGE_BYTES] = 1;
    bool gathers = madvise(aligned + HUGE_PAGE_BYTES, HUGE_PAGE_BYTES, ADVICE_TO_COLLAPSE) == 0;
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, MIB / 4 / world_size(), layout_int());
    exchange.in_place = true;
    exchange.receive.memory = aligned;
    for (int call = 0; call < 5; call++) {
        exchange_run(&exchange);
    }
    long gained = kib_in_huge_pages() - before;
    CHECK(!gathers || gained >= 2 * HUGE_PAGE_BYTES / KIB, "only %ld KiB went into huge pages", gained);
    munmap(area, bytes);
}

const struct test_case LOCAL_CASES[] = {CASE(a_buffer_in_constant_use_moves_into_a_huge_page), {0}};
