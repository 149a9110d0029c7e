/* Memory from bluejay_alloc. It stays registered whole, if the locked-memory limit allows.
 * These functions need the library's lock. */
#ifndef BJ_ALLOCATION_H
#define BJ_ALLOCATION_H

#include "memory/cache.h"

/* Returns a pin for bj_cache_release, or NULL unless the range lies in one allocation that can be registered whole. */
struct bj_pin *bj_allocation_pin(uintptr_t address, size_t bytes, enum bj_access access);

/* The memory stays valid. */
void bj_allocation_unpin_all(void);

#endif
