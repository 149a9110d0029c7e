#include "memory/cache.h"

#include "base.h"
#include "counters.h"
#include "memory/pages.h"
#include "memory/watch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define USES_BEFORE_EXPECTING_REUSE 4

TAILQ_HEAD(pin_list, bj_pin);

static struct {
    struct bj_transport *transport;
    uint64_t limit_bytes;
    bool sees_releases;
    bool is_current;      /* the watches knew of every change at the last bj_cache_refresh */
    struct pin_list pins; /* the most recently used first */
    uint64_t bytes;
    int count; /* at most BJ_WATCHES, which also keeps a search short */
} cache = {.pins = TAILQ_HEAD_INITIALIZER(cache.pins)};

static void destroy(struct bj_pin *pin)
{
    bj_region_deregister(cache.transport, pin->region);
    bj_counters_remove_registration(pin->bytes);
    if (pin->pooled) {
        munmap((void *)pin->address, pin->bytes);
    }
    free(pin);
}

/* A pin that is in use lives on until its last release. */
static void evict(struct bj_pin *pin)
{
    TAILQ_REMOVE(&cache.pins, pin, link);
    cache.bytes -= pin->bytes;
    cache.count--;
    pin->cached = false;
    if (pin->watch != NULL) {
        bj_watch_remove(pin->watch);
        pin->watch = NULL;
    }
    if (pin->users == 0) {
        destroy(pin);
    }
}

static bool is_within(uint64_t bytes, int count)
{
    return cache.bytes <= bytes && cache.count <= count;
}

/* Evicts idle pins until the cache is within both bounds, and returns whether it is. */
static bool shrink_to(uint64_t bytes, int count)
{
    struct bj_pin *pin = TAILQ_LAST(&cache.pins, pin_list);
    while (pin != NULL && !is_within(bytes, count)) {
        struct bj_pin *newer = TAILQ_PREV(pin, pin_list, link);
        if (pin->users == 0) {
            evict(pin);
        }
        pin = newer;
    }
    return is_within(bytes, count);
}

static bool make_room(size_t bytes)
{
    return bytes <= cache.limit_bytes && shrink_to(cache.limit_bytes - bytes, BJ_WATCHES - 1);
}

static void insert(struct bj_pin *pin)
{
    pin->cached = true;
    TAILQ_INSERT_HEAD(&cache.pins, pin, link);
    cache.bytes += pin->bytes;
    cache.count++;
}

static struct bj_pin *reuse(struct bj_pin *pin)
{
    TAILQ_REMOVE(&cache.pins, pin, link);
    TAILQ_INSERT_HEAD(&cache.pins, pin, link);
    return bj_cache_share(pin);
}

void bj_cache_open(struct bj_transport *transport, uint64_t limit_bytes, bool sees_releases)
{
    cache.transport = transport;
    cache.limit_bytes = limit_bytes;
    cache.sees_releases = sees_releases;
}

void bj_cache_refresh(void)
{
    cache.is_current = cache.sees_releases && bj_pages_catch_up();
}

void bj_cache_close(void)
{
    shrink_to(0, 0);
}

struct bj_pin *bj_cache_pin_uncached(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    struct bj_region *region = NULL;
    int status = bj_region_register(cache.transport, (void *)address, bytes, access, &region, error);
    if (status < 0 && status != -EFAULT && cache.count > 0) {
        /* Idle registrations count against the locked-memory limit too. */
        shrink_to(0, 0);
        status = bj_region_register(cache.transport, (void *)address, bytes, access, &region, error);
    }
    if (status < 0) {
        return NULL;
    }
    bj_counters_add_registration(bytes);
    struct bj_pin *pin = bj_allocate(1, sizeof *pin);
    *pin = (struct bj_pin){.address = address, .bytes = bytes, .access = access, .region = region, .users = 1};
    return pin;
}

/* A device may be able to register a GPU's memory, which a copy on the host would crash on. */
static bool is_host_memory(uintptr_t address)
{
    char byte = 0;
    struct iovec near = {.iov_base = &byte, .iov_len = 1};
    struct iovec far = {.iov_base = (void *)address, .iov_len = 1};
    return process_vm_readv(getpid(), &near, 1, &far, 1, 0) == 1 || errno != EFAULT;
}

/* Kernels before 5.14 refuse these two kinds of advice even for an empty range, and can tell less. */
static bool pages_allow(uintptr_t first, size_t bytes, enum bj_access access)
{
    int advice = access == BJ_ACCESS_REMOTE_WRITE ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
    return madvise((void *)first, bytes, advice) == 0 || errno != EINVAL ||
           (madvise((void *)first, 0, advice) != 0 && is_host_memory(first));
}

/*
 * Returns false, and why, unless the whole range is mapped and allows the access. A NIC checks this when it pins. A
 * provider that pins nothing would find out in mid-transfer, at the cost of the whole session.
 */
static bool check_pages(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    uintptr_t page_mask = bj_page_bytes() - 1;
    uintptr_t first = address & ~page_mask;
    uintptr_t last = (address + bytes - 1) & ~page_mask;
    const char *needed = NULL;
    if (msync((void *)first, last - first + 1, MS_ASYNC) != 0 && errno == ENOMEM) {
        needed = "mapped";
    } else if (!pages_allow(first, last - first + 1, access)) {
        needed = access == BJ_ACCESS_REMOTE_WRITE ? "writable" : "readable";
    } else {
        return true;
    }
    snprintf(error->text, sizeof error->text, "the %zu bytes at %p are not all %s; check the buffer and its counts",
             bytes, (void *)address, needed);
    return false;
}

static bool covers(const struct bj_pin *pin, uintptr_t address, size_t bytes)
{
    return address >= pin->address && bytes <= pin->bytes && address - pin->address <= pin->bytes - bytes;
}

struct bj_pin *bj_cache_pin(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    bj_cache_drop_stale();
    for (struct bj_pin *pin = TAILQ_FIRST(&cache.pins); cache.is_current && pin != NULL; pin = TAILQ_NEXT(pin, link)) {
        if (!pin->pooled && pin->access == access && covers(pin, address, bytes)) {
            return reuse(pin);
        }
    }
    if (!check_pages(address, bytes, access, error)) {
        return NULL;
    }
    /* The watch comes first, so that no release falls between the two. */
    bool keeps =
        cache.is_current && bytes <= cache.limit_bytes && bj_pages_subscribe(address, bytes) && make_room(bytes);
    struct bj_watch *watch = keeps ? bj_watch_add(address, bytes) : NULL;
    struct bj_pin *pin = bj_cache_pin_uncached(address, bytes, access, error);
    if (watch != NULL && pin != NULL) {
        pin->watch = watch;
        insert(pin);
    } else if (watch != NULL) {
        bj_watch_remove(watch);
    }
    return pin;
}

static struct bj_pin *map_pooled(size_t bytes, enum bj_access access, struct bj_error *error)
{
    bool fits = make_room(bytes);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        snprintf(error->text, sizeof error->text, "cannot allocate %zu bytes to pack into: %m", bytes);
        return NULL;
    }
    struct bj_pin *pin = bj_cache_pin_uncached((uintptr_t)memory, bytes, access, error);
    if (pin == NULL) {
        munmap(memory, bytes);
        return NULL;
    }
    pin->pooled = true;
    if (fits) {
        insert(pin);
    }
    return pin;
}

struct bj_pin *bj_cache_borrow(size_t bytes, enum bj_access access, struct bj_error *error)
{
    size_t whole_pages = ((bytes - 1) | (bj_page_bytes() - 1)) + 1;
    for (struct bj_pin *pin = TAILQ_FIRST(&cache.pins); pin != NULL; pin = TAILQ_NEXT(pin, link)) {
        bool suits = pin->bytes >= bytes && pin->bytes / 2 <= whole_pages;
        if (pin->pooled && pin->users == 0 && pin->access == access && suits) {
            return reuse(pin);
        }
    }
    return map_pooled(whole_pages, access, error);
}

struct bj_pin *bj_cache_share(struct bj_pin *pin)
{
    pin->users++;
    return pin;
}

void bj_cache_release(struct bj_pin *pin)
{
    if (--pin->users == 0 && !pin->cached) {
        destroy(pin);
    }
}

void bj_cache_count_use(struct bj_pin *pin)
{
    if (++pin->uses == USES_BEFORE_EXPECTING_REUSE) {
        bj_region_expect_reuse(cache.transport, pin->region);
    }
}

void bj_cache_drop_stale(void)
{
    if (!bj_watch_take_trips()) {
        return;
    }
    struct bj_pin *pin = TAILQ_FIRST(&cache.pins);
    while (pin != NULL) {
        struct bj_pin *older = TAILQ_NEXT(pin, link);
        if (pin->watch != NULL && bj_watch_has_tripped(pin->watch)) {
            evict(pin);
        }
        pin = older;
    }
}
