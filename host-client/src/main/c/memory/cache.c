#include "memory/cache.h"

#include "base.h"
#include "counters.h"
#include "memory/mappings.h"
#include "memory/pages.h"
#include "memory/watch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define USES_BEFORE_EXPECTING_REUSE 4

TAILQ_HEAD(pin_list, bj_pin);

static struct {
    struct bj_transport *transport;
    uint64_t limit_bytes;
    bool sees_releases;
    bool pins_pages;
    bool (*give_way)(void);
    struct pin_list pins; /* the most recently used first */
    uint64_t bytes;
    int count;   /* at most BJ_WATCHES, which also keeps a search short */
    int watches; /* of all pins, cached or not */
} cache = {.pins = TAILQ_HEAD_INITIALIZER(cache.pins)};

static void unwatch(struct bj_pin *pin)
{
    if (pin->watch != NULL) {
        bj_watch_remove(pin->watch);
        pin->watch = NULL;
        cache.watches--;
    }
}

static void destroy(struct bj_pin *pin)
{
    unwatch(pin);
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
    unwatch(pin);
    if (pin->users == 0) {
        destroy(pin);
    }
}

static bool is_within(uint64_t bytes, int count)
{
    return cache.bytes <= bytes && cache.count <= count && cache.watches <= count;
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
    cache.pins_pages = bj_transport_pins_pages(transport);
}

void bj_cache_on_limit(bool (*give_way)(void))
{
    cache.give_way = give_way;
}

void bj_cache_close(void)
{
    shrink_to(0, 0);
}

static struct bj_pin *create(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    struct bj_region *region = NULL;
    int status = bj_region_register(cache.transport, (void *)address, bytes, access, &region, error);
    if (status < 0 && status != -EFAULT && cache.count > 0) {
        /* Idle registrations count against the locked-memory limit too. */
        shrink_to(0, 0);
        status = bj_region_register(cache.transport, (void *)address, bytes, access, &region, error);
    }
    if (status < 0 && status != -EFAULT && cache.give_way != NULL && cache.give_way()) {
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

static bool covers(const struct bj_pin *pin, uintptr_t address, size_t bytes)
{
    return address >= pin->address && bytes <= pin->bytes && address - pin->address <= pin->bytes - bytes;
}

/* The watch comes first, so that no release falls between the two. */
static struct bj_pin *create_watched(uintptr_t address, size_t bytes, enum bj_access access, bool subscribed,
                                     struct bj_error *error)
{
    struct bj_watch *watch = subscribed ? bj_watch_add(address, bytes) : NULL;
    struct bj_pin *pin = create(address, bytes, access, error);
    if (pin != NULL) {
        pin->watch = watch;
        cache.watches += watch != NULL;
    } else if (watch != NULL) {
        bj_watch_remove(watch);
    }
    return pin;
}

struct bj_pin *bj_cache_pin_uncached(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    bool subscribed = cache.pins_pages && cache.sees_releases && bj_pages_subscribe(address, bytes) && make_room(0);
    return create_watched(address, bytes, access, subscribed, error);
}

/* A transport that pins nothing finds the pages anew for each transfer, so a change that is missed does no harm. */
bool bj_cache_is_stale(const struct bj_pin *pin, uintptr_t address, size_t bytes)
{
    return pin->watch != NULL &&
           ((cache.pins_pages && !bj_pages_confirm(address, bytes)) || bj_watch_has_tripped(pin->watch));
}

static struct bj_pin *find(uintptr_t address, size_t bytes, enum bj_access access)
{
    struct bj_pin *pin = TAILQ_FIRST(&cache.pins);
    while (pin != NULL && (pin->pooled || pin->access != access || !covers(pin, address, bytes))) {
        pin = TAILQ_NEXT(pin, link);
    }
    return pin;
}

struct bj_pin *bj_cache_pin(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    bj_pages_settle();
    bj_cache_drop_stale();
    struct bj_pin *pin = find(address, bytes, access);
    if (pin != NULL) {
        if (!bj_cache_is_stale(pin, address, bytes)) {
            return reuse(pin);
        }
        evict(pin);
    }
    /* A NIC checks this as it pins. A provider that pins nothing would find out in mid-transfer, and lose the session.
     */
    if (!bj_mappings_allow(address, bytes, access, error)) {
        return NULL;
    }
    bool keeps =
        cache.sees_releases && bytes <= cache.limit_bytes && bj_pages_subscribe(address, bytes) && make_room(bytes);
    pin = create_watched(address, bytes, access, keeps, error);
    if (pin != NULL && pin->watch != NULL) {
        insert(pin);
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
    struct bj_pin *pin = create((uintptr_t)memory, bytes, access, error);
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

/* The kernel gathers a subscribed mapping into huge pages only where every small page has been touched. */
void bj_cache_count_use(struct bj_pin *pin)
{
    if (++pin->uses != USES_BEFORE_EXPECTING_REUSE) {
        return;
    }
    bool pauses = pin->watch != NULL && !cache.pins_pages;
    if (pauses) {
        bj_pages_pause(pin->address, pin->bytes);
    }
    bj_region_expect_reuse(cache.transport, pin->region);
    if (pauses) {
        bj_pages_resume(pin->address, pin->bytes);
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
