/*
 * The registration cache, which is also the pool of memory to pack into. It keeps registrations after their last use,
 * up to a bound, and drops the least recently used first. What does not fit is registered for one call.
 *
 * All of this needs the library's lock.
 */
#ifndef BJ_CACHE_H
#define BJ_CACHE_H

#include "transport.h"

#include <stdbool.h>
#include <sys/queue.h>

/* Memory that is registered for one kind of access. */
struct bj_pin {
    uintptr_t address;
    size_t bytes;
    enum bj_access access;
    struct bj_region *region;

    /* The rest is the cache's own. */
    int users;
    uint64_t uses;
    bool cached;
    bool pooled;            /* the cache mapped this memory, and lends it to one user at a time */
    struct bj_watch *watch; /* on the program's memory, unless it serves one call only */
    TAILQ_ENTRY(bj_pin) link;
};

/* Unless `sees_releases`, which means that bj_pages_start has succeeded, the program's memory is never cached. */
void bj_cache_open(struct bj_transport *transport, uint64_t limit_bytes, bool sees_releases);

/* No pin may be in use. */
void bj_cache_close(void);

/* Names a last resort for a registration that fails. It releases pins, and returns whether there were any. */
void bj_cache_on_limit(bool (*give_way)(void));

/* Each of these three returns a pin for bj_cache_release, or NULL and the cause. */

/* Covers a range of the program's memory. A new registration is exactly that range. */
struct bj_pin *bj_cache_pin(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error);

/* Registers a range outside the cache and its bound, until the last user releases it. */
struct bj_pin *bj_cache_pin_uncached(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error);

/* Lends at least `bytes` of pooled memory. */
struct bj_pin *bj_cache_borrow(size_t bytes, enum bj_access access, struct bj_error *error);

/* Whether the pin is known to have lost pages of this range. Where pages are pinned, it asks the kernel. */
bool bj_cache_is_stale(const struct bj_pin *pin, uintptr_t address, size_t bytes);

/* Adds a user. */
struct bj_pin *bj_cache_share(struct bj_pin *pin);

void bj_cache_release(struct bj_pin *pin);

/* Notes that a call has used the pin. That may be slow once, so it belongs at the call's end and not in its post. */
void bj_cache_count_use(struct bj_pin *pin);

/* Drops the registrations whose pages have been released. */
void bj_cache_drop_stale(void);

#endif
