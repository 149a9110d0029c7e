/* Buffers whose pages are replaced between calls. Only real verbs move the wrong pages through a stale registration. */
#include "area.h"
#include "chance.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ROUNDS = 3,
    MIXED_ROUNDS = 60,
    GUARD_INSTALL = 102,
    GUARD_REMOVE = 103,
};

typedef void page_change(unsigned char *area);

/* The count of registrations shows a stale one on any transport. */
static void run_on_new_registrations(struct exchange *exchange, int least)
{
    uint64_t before = bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS);
    exchange_run(exchange);
    CHECK(bluejay_counter(BLUEJAY_COUNTER_REGISTRATIONS) >= before + least, "a call used an old registration");
}

static void run_while_pages_change(page_change *change)
{
    unsigned char *send = map_area(NULL, AREA_BYTES, 0);
    unsigned char *receive = map_area(NULL, AREA_BYTES, 0);
    struct exchange exchange = exchange_in(send, receive);
    for (int round = 0; round < ROUNDS; round++) {
        run_on_new_registrations(&exchange, 2);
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
    unsigned char *page = area + AREA_BLOCK_BYTES / page_bytes * page_bytes;
    REQUIRE(munmap(page, page_bytes) == 0);
    REQUIRE(map_area(page, page_bytes, MAP_FIXED_NOREPLACE) == page);
}

static void discard(unsigned char *area)
{
    REQUIRE(madvise(area, AREA_BYTES, MADV_DONTNEED) == 0);
}

/* UCX 1.13 hooks the C library's mremap, and loses the new address. */
static void move(unsigned char *from, size_t bytes, unsigned char *to)
{
    REQUIRE(syscall(SYS_mremap, from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) == (long)to);
}

static void move_start_away(unsigned char *area, size_t bytes)
{
    unsigned char *elsewhere = map_area(NULL, bytes, 0);
    move(area, bytes, elsewhere);
    REQUIRE(map_area(area, bytes, MAP_FIXED_NOREPLACE) == area);
    munmap(elsewhere, bytes);
}

static void move_away(unsigned char *area)
{
    move_start_away(area, AREA_BYTES);
}

/* Unlike the whole area, one page is sure to be one mapping, which mremap needs. */
static void move_one_page_away(unsigned char *area)
{
    move_start_away(area, (size_t)getpagesize());
}

static void move_other_pages_in(unsigned char *area)
{
    unsigned char *other = map_area(NULL, AREA_BYTES, 0);
    move(other, AREA_BYTES, area);
}

static void unmap_behind_the_c_library(unsigned char *area)
{
    REQUIRE(syscall(SYS_munmap, area, AREA_BYTES) == 0);
    REQUIRE(map_area(area, AREA_BYTES, MAP_FIXED_NOREPLACE) == area);
}

/* Kernels before 5.18 have no such advice. */
static void discard_even_if_locked(unsigned char *area)
{
    if (madvise(area, AREA_BYTES, MADV_DONTNEED_LOCKED) != 0) {
        discard(area);
    }
}

/* Kernels before 6.13 have no guard regions. */
static void guard_for_a_moment(unsigned char *area)
{
    if (madvise(area, AREA_BYTES, GUARD_INSTALL) == 0) {
        REQUIRE(madvise(area, AREA_BYTES, GUARD_REMOVE) == 0);
    } else {
        discard(area);
    }
}

static void attach_a_segment(unsigned char *area, bool raw)
{
    int segment = shmget(IPC_PRIVATE, AREA_BYTES, 0600);
    void *attached = raw ? (void *)syscall(SYS_shmat, segment, area, SHM_REMAP) : shmat(segment, area, SHM_REMAP);
    shmctl(segment, IPC_RMID, NULL);
    REQUIRE(attached == area);
}

static void attach_a_segment_for_a_moment(unsigned char *area)
{
    attach_a_segment(area, false);
    REQUIRE(shmdt(area) == 0);
    REQUIRE(map_area(area, AREA_BYTES, MAP_FIXED_NOREPLACE) == area);
}

static void new_pages_after_a_guard_region(void)
{
    run_while_pages_change(guard_for_a_moment);
}

static void new_pages_after_a_segment_came_and_went(void)
{
    run_while_pages_change(attach_a_segment_for_a_moment);
}

/* A transport that pins nothing may keep its registration here, so only the bytes count. */
static void new_pages_of_a_segment_attached_by_a_raw_system_call(void)
{
    unsigned char *send = map_area(NULL, AREA_BYTES, 0);
    unsigned char *receive = map_area(NULL, AREA_BYTES, 0);
    struct exchange exchange = exchange_in(send, receive);
    exchange_run(&exchange);
    attach_a_segment(send, true);
    attach_a_segment(receive, true);
    exchange_run(&exchange);
    /* These calls, unlike the two above, tell such a transport to let go. */
    attach_a_segment(send, false);
    attach_a_segment(receive, false);
    REQUIRE(shmdt(send) == 0 && shmdt(receive) == 0);
}

static void new_pages_in_memory_from_bluejay_alloc(void)
{
    unsigned char *send = bluejay_alloc(AREA_BYTES);
    unsigned char *receive = bluejay_alloc(AREA_BYTES);
    struct exchange exchange = exchange_in(send, receive);
    exchange_run(&exchange);
    discard(send);
    discard(receive);
    exchange_run(&exchange);
    bluejay_free(send);
    bluejay_free(receive);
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

static void new_pages_after_discarding_locked_ones(void)
{
    run_while_pages_change(discard_even_if_locked);
}

/* The kernel reports neither change, as another process could have made it. */
static void new_pages_after_a_file_lost_its_own(void)
{
    int file = memfd_create("pages", MFD_CLOEXEC);
    REQUIRE(ftruncate(file, (off_t)2 * AREA_BYTES) == 0);
    unsigned char *send = mmap(NULL, AREA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    unsigned char *receive = mmap(NULL, AREA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, AREA_BYTES);
    REQUIRE(send != MAP_FAILED && receive != MAP_FAILED);
    struct exchange exchange = exchange_in(send, receive);
    for (int round = 0; round < ROUNDS; round++) {
        run_on_new_registrations(&exchange, 2);
        REQUIRE(fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, AREA_BYTES) == 0);
        REQUIRE(ftruncate(file, AREA_BYTES) == 0 && ftruncate(file, (off_t)2 * AREA_BYTES) == 0);
    }
    munmap(send, AREA_BYTES);
    munmap(receive, AREA_BYTES);
    close(file);
}

/* Each rank changes its own areas in its own way, and some rounds leave an area alone. */
static void a_seeded_mix_of_changes_and_calls(void)
{
    static page_change *const changes[] = {unmap_and_map,          map_over,
                                           unmap_and_map_one_page, discard,
                                           discard_even_if_locked, move_one_page_away,
                                           move_other_pages_in,    unmap_behind_the_c_library,
                                           guard_for_a_moment,     attach_a_segment_for_a_moment};
    chance_seed(1);
    unsigned char *areas[4];
    bool changed[LENGTH(areas)] = {false};
    for (int i = 0; i < LENGTH(areas); i++) {
        areas[i] = map_area(NULL, AREA_BYTES, 0);
    }
    for (int round = 0; round < MIXED_ROUNDS; round++) {
        int send = roll_own(LENGTH(areas));
        int receive = (send + 1 + roll_own(LENGTH(areas) - 1)) % LENGTH(areas);
        struct exchange exchange = exchange_in(areas[send], areas[receive]);
        run_on_new_registrations(&exchange, changed[send] + changed[receive]);
        changed[send] = changed[receive] = false;
        for (int left = roll_own(3); left > 0; left--) {
            int area = roll_own(LENGTH(areas));
            changes[roll_own(LENGTH(changes))](areas[area]);
            changed[area] = true;
        }
    }
    for (int i = 0; i < LENGTH(areas); i++) {
        munmap(areas[i], AREA_BYTES);
    }
}

const struct test_case PAGES_CASES[] = {
    CASE(new_pages_at_the_same_address_after_munmap),
    CASE(new_pages_mapped_over_the_old),
    CASE(one_new_page_inside_a_buffer),
    CASE(new_pages_after_madvise),
    CASE(new_pages_after_mremap_took_the_old_away),
    CASE(new_pages_after_free_and_malloc),
    CASE(new_pages_that_mremap_moved_in),
    CASE(new_pages_after_a_raw_system_call),
    CASE(new_pages_after_discarding_locked_ones),
    CASE(new_pages_after_a_file_lost_its_own),
    CASE(new_pages_after_a_guard_region),
    CASE(new_pages_after_a_segment_came_and_went),
    CASE(new_pages_of_a_segment_attached_by_a_raw_system_call),
    CASE(new_pages_in_memory_from_bluejay_alloc),
    CASE(a_seeded_mix_of_changes_and_calls),
    {0},
};
