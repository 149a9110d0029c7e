/*
 * Watches on ranges of memory, which trip when the process gives up any of their pages.
 *
 * bj_watch_on_release runs while another thread waits for it, inside malloc or under the library's lock. So it only
 * reads and sets atomics in a fixed table. The other functions need the lock, except where they say so.
 */
#ifndef BJ_WATCH_H
#define BJ_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BJ_WATCHES 512

struct bj_watch;

/* Returns NULL if all are taken. */
struct bj_watch *bj_watch_add(uintptr_t address, size_t bytes);

void bj_watch_remove(struct bj_watch *watch);

bool bj_watch_has_tripped(const struct bj_watch *watch);

/* Whether any has tripped since the last bj_watch_take_trips, which asks the same. This one needs no lock. */
bool bj_watch_any_tripped(void);
bool bj_watch_take_trips(void);

void bj_watch_on_release(uintptr_t address, size_t bytes);

#endif
