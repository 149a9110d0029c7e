#include "memory/watch.h"

#include "base.h"

#include <stdatomic.h>

struct bj_watch {
    atomic_uintptr_t start;
    atomic_uintptr_t end; /* 0 while the watch is free */
    atomic_bool tripped;
};

static struct bj_watch watches[BJ_WATCHES];
static atomic_int watches_ever_used;
static atomic_bool any_tripped;

/* A release that races with this sees half of the change, and at worst trips the watch for nothing. */
struct bj_watch *bj_watch_add(uintptr_t address, size_t bytes)
{
    uintptr_t page_mask = bj_page_bytes() - 1;
    for (int i = 0; i < BJ_WATCHES; i++) {
        struct bj_watch *watch = &watches[i];
        if (watch->end == 0) {
            watch->tripped = false;
            watch->start = address & ~page_mask;
            watch->end = (address + bytes - 1) | page_mask;
            if (i >= watches_ever_used) {
                watches_ever_used = i + 1;
            }
            return watch;
        }
    }
    return NULL;
}

void bj_watch_remove(struct bj_watch *watch)
{
    watch->end = 0;
}

bool bj_watch_has_tripped(const struct bj_watch *watch)
{
    return watch->tripped;
}

bool bj_watch_any_tripped(void)
{
    return any_tripped;
}

bool bj_watch_take_trips(void)
{
    return any_tripped && atomic_exchange(&any_tripped, false);
}

void bj_watch_on_release(uintptr_t address, size_t bytes)
{
    int count = watches_ever_used;
    for (int i = 0; i < count; i++) {
        struct bj_watch *watch = &watches[i];
        if (address < watch->end && address + bytes > watch->start) {
            watch->tripped = true;
            any_tripped = true;
        }
    }
}
