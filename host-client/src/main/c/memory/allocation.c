#include "memory/allocation.h"

#include "base.h"
#include "bluejay.h"

#include <stdlib.h>
#include <sys/mman.h>

struct allocation {
    uintptr_t address;
    size_t bytes;
    struct bj_pin *for_reading;
    struct bj_pin *for_writing;
    bool past_limit; /* the cache registers the parts that calls use, as for any other memory */
    LIST_ENTRY(allocation) link;
};

static LIST_HEAD(, allocation) allocations;

static struct allocation *find(uintptr_t address)
{
    struct allocation *allocation = LIST_FIRST(&allocations);
    while (allocation != NULL && address - allocation->address >= allocation->bytes) {
        allocation = LIST_NEXT(allocation, link);
    }
    return allocation;
}

static void unpin(struct bj_pin **pin)
{
    if (*pin != NULL) {
        bj_cache_release(*pin);
        *pin = NULL;
    }
}

/* It is for good, or allocations that do not fit together would displace each other in every call. */
static bool give_way(void)
{
    bool any = false;
    for (struct allocation *next = LIST_FIRST(&allocations); next != NULL; next = LIST_NEXT(next, link)) {
        if (next->for_reading != NULL || next->for_writing != NULL) {
            next->past_limit = any = true;
        }
    }
    bj_allocation_unpin_all();
    return any;
}

struct bj_pin *bj_allocation_pin(uintptr_t address, size_t bytes, enum bj_access access)
{
    struct allocation *allocation = find(address);
    if (allocation == NULL || allocation->past_limit || bytes > allocation->address + allocation->bytes - address) {
        return NULL;
    }
    struct bj_pin **pin = access == BJ_ACCESS_REMOTE_READ ? &allocation->for_reading : &allocation->for_writing;
    if (*pin != NULL && bj_cache_is_stale(*pin, address, bytes)) {
        unpin(pin);
    }
    if (*pin == NULL) {
        struct bj_error ignored;
        bj_cache_on_limit(give_way);
        *pin = bj_cache_pin_uncached(allocation->address, allocation->bytes, access, &ignored);
        allocation->past_limit |= *pin == NULL;
    }
    return *pin != NULL ? bj_cache_share(*pin) : NULL;
}

void bj_allocation_unpin_all(void)
{
    for (struct allocation *next = LIST_FIRST(&allocations); next != NULL; next = LIST_NEXT(next, link)) {
        unpin(&next->for_reading);
        unpin(&next->for_writing);
    }
}

void *bluejay_alloc(size_t bytes)
{
    size_t mapped_bytes = bytes > 0 ? bytes : 1;
    void *memory = mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    struct allocation *allocation = bj_allocate(1, sizeof *allocation);
    *allocation = (struct allocation){.address = (uintptr_t)memory, .bytes = mapped_bytes};
    bj_lock();
    LIST_INSERT_HEAD(&allocations, allocation, link);
    bj_unlock();
    return memory;
}

void bluejay_free(void *memory)
{
    if (memory == NULL) {
        return;
    }
    bj_lock();
    struct allocation *allocation = find((uintptr_t)memory);
    if (allocation == NULL || allocation->address != (uintptr_t)memory) {
        bj_unlock();
        bj_log("bluejay_free ignores %p, which bluejay_alloc did not return or which is already freed", memory);
        return;
    }
    LIST_REMOVE(allocation, link);
    unpin(&allocation->for_reading);
    unpin(&allocation->for_writing);
    bj_unlock();
    munmap(memory, allocation->bytes);
    free(allocation);
}
