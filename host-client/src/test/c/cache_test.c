/* The cache and the allocations, on a fake transport with a locked-memory limit, and fake reports of pages. */
#include "base.h"
#include "bluejay.h"
#include "check.h"
#include "memory/allocation.h"
#include "memory/pages.h"
#include "memory/watch.h"

#include <errno.h>
#include <sys/mman.h>

#define READ BJ_ACCESS_REMOTE_READ
#define WRITE BJ_ACCESS_REMOTE_WRITE
#define PAGES 16

struct fake_region {
    struct bj_region region;
    uint64_t key;
    size_t bytes;
    int reuse_hints;
};

static size_t page;
static uintptr_t memory;
static size_t locked_bytes;
static size_t locked_limit_bytes;
static struct bj_error error;
static bool pages_can_be_watched = true;
static bool pages_are_changing;
static bool pins_pages = true;
static int confirmations;
static int refusals;

bool bj_pages_subscribe(uintptr_t address, size_t bytes)
{
    (void)address, (void)bytes;
    return pages_can_be_watched;
}

void bj_pages_pause(uintptr_t address, size_t bytes)
{
    (void)address, (void)bytes;
    CHECK(!pins_pages);
}

void bj_pages_resume(uintptr_t address, size_t bytes)
{
    (void)address, (void)bytes;
}

void bj_pages_settle(void)
{
}

bool bj_pages_confirm(uintptr_t address, size_t bytes)
{
    (void)address, (void)bytes;
    confirmations++;
    return !pages_are_changing;
}

bool bj_transport_pins_pages(const struct bj_transport *transport)
{
    (void)transport;
    return pins_pages;
}

int bj_region_register(struct bj_transport *transport, void *address, size_t bytes, enum bj_access access,
                       struct bj_region **region, struct bj_error *cause)
{
    (void)transport, (void)address, (void)access;
    static uint64_t last_key;
    if (locked_bytes + bytes > locked_limit_bytes) {
        snprintf(cause->text, sizeof cause->text, "over the limit");
        refusals++;
        return -ENOMEM;
    }
    struct fake_region *fake = bj_allocate(1, sizeof *fake);
    *fake = (struct fake_region){{.keys = &fake->key}, ++last_key, bytes, 0};
    locked_bytes += bytes;
    *region = &fake->region;
    return 0;
}

void bj_region_expect_reuse(struct bj_transport *transport, struct bj_region *region)
{
    (void)transport;
    ((struct fake_region *)region)->reuse_hints++;
}

void bj_region_deregister(struct bj_transport *transport, struct bj_region *region)
{
    (void)transport;
    locked_bytes -= ((struct fake_region *)region)->bytes;
    free(region);
}

static void reopen(size_t limit_bytes, bool sees_releases)
{
    bj_cache_close();
    CHECK(locked_bytes == 0 && bluejay_counter(BLUEJAY_COUNTER_REGISTERED_BYTES) == 0);
    locked_limit_bytes = SIZE_MAX;
    bj_cache_open(NULL, limit_bytes, sees_releases);
}

static uint64_t key_after_use(struct bj_pin *pin)
{
    CHECK(pin != NULL);
    uint64_t key = pin->region->keys[0];
    bj_cache_release(pin);
    return key;
}

static uint64_t use(size_t first_page, size_t pages, enum bj_access access)
{
    return key_after_use(bj_cache_pin(memory + first_page * page, pages * page, access, &error));
}

static void expects_reuse_once_and_only_after_several_uses(void)
{
    reopen(PAGES * page, true);
    for (int uses = 1; uses <= 8; uses++) {
        struct bj_pin *pin = bj_cache_pin(memory, page, READ, &error);
        const struct fake_region *fake = (struct fake_region *)pin->region;
        bj_cache_count_use(pin);
        bj_cache_release(pin);
        CHECK(fake->reuse_hints == (uses >= 4));
    }
}

static void reuses_a_registration_only_within_its_range_and_access(void)
{
    reopen(PAGES * page, true);
    uint64_t key = use(1, 3, READ);
    CHECK(locked_bytes == 3 * page);
    CHECK(use(1, 3, READ) == key && use(2, 2, READ) == key);
    CHECK(use(1, 3, WRITE) != key && use(0, 2, READ) != key && use(3, 2, READ) != key);
}

static void evicts_the_least_recently_used(void)
{
    reopen(2 * page, true);
    uint64_t first = use(0, 1, READ);
    uint64_t second = use(1, 1, READ);
    use(0, 1, READ);
    use(2, 1, READ);
    CHECK(locked_bytes == 2 * page && use(0, 1, READ) == first && use(1, 1, READ) != second);
}

static void registers_for_one_call_what_it_cannot_keep(void)
{
    reopen(page, true);
    struct bj_pin *busy = bj_cache_pin(memory, page, READ, &error);
    use(1, 1, READ);
    use(2, 2, READ);
    CHECK(locked_bytes == page && key_after_use(busy) == use(0, 1, READ));
    reopen(PAGES * page, false);
    use(0, 1, READ);
    CHECK(locked_bytes == 0);
}

static void keeps_nothing_that_the_kernel_cannot_watch(void)
{
    reopen(page, true);
    uint64_t watched = use(0, 1, READ);
    pages_can_be_watched = false;
    uint64_t first = use(1, 1, READ);
    CHECK(use(1, 1, READ) != first && use(0, 1, READ) == watched);
    pages_can_be_watched = true;
}

static void trusts_no_registration_while_pages_are_changing(void)
{
    reopen(PAGES * page, true);
    uint64_t key = use(0, 1, READ);
    pages_are_changing = true;
    CHECK(use(0, 1, READ) != key && locked_bytes == page);
    pages_are_changing = false;
}

static void asks_the_kernel_about_a_hit_only_where_pages_are_pinned(void)
{
    for (int pins = 0; pins <= 1; pins++) {
        pins_pages = pins;
        reopen(PAGES * page, true);
        uint64_t key = use(0, 1, READ);
        confirmations = 0;
        CHECK(use(0, 1, READ) == key && confirmations == pins);
    }
}

static void keeps_no_more_registrations_than_watches(void)
{
    reopen(SIZE_MAX, true);
    for (int i = 0; i < 2 * BJ_WATCHES; i++) {
        key_after_use(bj_cache_pin(memory + i, 1, READ, &error));
    }
    CHECK(locked_bytes == BJ_WATCHES);
}

static void forgets_a_registration_when_any_of_its_pages_goes(void)
{
    reopen(PAGES * page, true);
    uint64_t key = key_after_use(bj_cache_pin(memory + page + 100, page, READ, &error));
    bj_watch_on_release(memory, page);
    bj_watch_on_release(memory + 3 * page, page);
    CHECK(!bj_watch_any_tripped());
    bj_watch_on_release(memory + page, 1); /* which the kernel rounds up */
    CHECK(key_after_use(bj_cache_pin(memory + page + 100, page, READ, &error)) != key && locked_bytes == page);
}

static void keeps_a_stale_registration_until_its_call_ends(void)
{
    reopen(PAGES * page, true);
    struct bj_pin *busy = bj_cache_pin(memory, page, READ, &error);
    bj_watch_on_release(memory, page);
    uint64_t fresh = use(0, 1, READ);
    CHECK(locked_bytes == 2 * page && key_after_use(busy) != fresh && locked_bytes == page);
}

static void gives_up_idle_registrations_at_the_locked_memory_limit(void)
{
    reopen(PAGES * page, true);
    locked_limit_bytes = 3 * page;
    use(0, 2, READ);
    use(2, 2, READ);
    CHECK(bj_cache_pin(memory, 4 * page, READ, &error) == NULL);
    CHECK_CONTAINS(error.text, "over the limit");
}

static void refuses_memory_that_is_not_mapped(void)
{
    reopen(PAGES * page, true);
    char *holed = mmap(NULL, 3 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(holed + page, page);
    CHECK(bj_cache_pin((uintptr_t)holed, 3 * page, READ, &error) == NULL);
    CHECK_CONTAINS(error.text, "not all mapped");
    munmap(holed, 3 * page);
}

static void lends_pooled_memory_to_one_user_at_a_time(void)
{
    reopen(PAGES * page, false);
    struct bj_pin *busy = bj_cache_borrow(5 * page, WRITE, &error);
    memset((void *)busy->address, 1, 5 * page);
    uint64_t idle = key_after_use(bj_cache_borrow(5 * page, WRITE, &error));
    CHECK(idle != busy->region->keys[0] && key_after_use(bj_cache_borrow(4 * page, WRITE, &error)) == idle);
    CHECK(key_after_use(bj_cache_borrow(1, WRITE, &error)) != idle);
    CHECK(key_after_use(bj_cache_borrow(5 * page, READ, &error)) != idle);
    bj_cache_release(busy);
}

static void keeps_an_allocation_registered_until_it_is_freed(void)
{
    reopen(0, false);
    uintptr_t own = (uintptr_t)bluejay_alloc(2 * page);
    uint64_t key = key_after_use(bj_allocation_pin(own, 1, READ));
    CHECK(key_after_use(bj_allocation_pin(own + page, page, READ)) == key && locked_bytes == 2 * page);
    CHECK(key_after_use(bj_allocation_pin(own, 1, WRITE)) != key);
    CHECK(bj_allocation_pin(own + page, page + 1, READ) == NULL && bj_allocation_pin(memory, 1, READ) == NULL);
    bluejay_free((void *)own);
    CHECK(locked_bytes == 0);
}

static void registers_an_allocation_anew_when_it_loses_a_page(void)
{
    reopen(PAGES * page, true);
    uintptr_t own = (uintptr_t)bluejay_alloc(2 * page);
    uint64_t key = key_after_use(bj_allocation_pin(own, 1, READ));
    bj_watch_on_release(own, page);
    CHECK(key_after_use(bj_allocation_pin(own, 1, READ)) != key && locked_bytes == 2 * page);
    bluejay_free((void *)own);
}

static void tries_only_once_to_register_an_allocation_past_the_limit(void)
{
    reopen(PAGES * page, true);
    locked_limit_bytes = 3 * page;
    uintptr_t own = (uintptr_t)bluejay_alloc(4 * page);
    CHECK(bj_allocation_pin(own, 1, READ) == NULL);
    uint64_t key = use(0, 1, READ);
    refusals = 0;
    CHECK(bj_allocation_pin(own, 1, READ) == NULL && refusals == 0 && use(0, 1, READ) == key);
    bluejay_free((void *)own);
}

static void takes_the_room_of_an_idle_allocation_for_good(void)
{
    reopen(PAGES * page, true);
    locked_limit_bytes = 3 * page;
    uintptr_t own = (uintptr_t)bluejay_alloc(2 * page);
    key_after_use(bj_allocation_pin(own, 1, READ));
    uint64_t key = use(0, 2, READ);
    CHECK(bj_allocation_pin(own, 1, READ) == NULL && use(0, 2, READ) == key);
    bluejay_free((void *)own);
}

int main(void)
{
    page = bj_page_bytes();
    memory = (uintptr_t)mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    expects_reuse_once_and_only_after_several_uses();
    reuses_a_registration_only_within_its_range_and_access();
    evicts_the_least_recently_used();
    registers_for_one_call_what_it_cannot_keep();
    keeps_nothing_that_the_kernel_cannot_watch();
    trusts_no_registration_while_pages_are_changing();
    keeps_no_more_registrations_than_watches();
    forgets_a_registration_when_any_of_its_pages_goes();
    keeps_a_stale_registration_until_its_call_ends();
    gives_up_idle_registrations_at_the_locked_memory_limit();
    refuses_memory_that_is_not_mapped();
    lends_pooled_memory_to_one_user_at_a_time();
    keeps_an_allocation_registered_until_it_is_freed();
    registers_an_allocation_anew_when_it_loses_a_page();
    tries_only_once_to_register_an_allocation_past_the_limit();
    takes_the_room_of_an_idle_allocation_for_good();
    asks_the_kernel_about_a_hit_only_where_pages_are_pinned();
    return 0;
}
