/*
 * A rail's registrations, in memory that its servers map read-only and consult as a NIC would. A key is a
 * generation above an index, so it stays invalid when its entry is used again.
 */
#ifndef BJ_LOCAL_REGION_TABLE_H
#define BJ_LOCAL_REGION_TABLE_H

#include "provider.h"

#include <stdatomic.h>

#define BJ_REGION_INDEX_BITS 16
#define BJ_REGION_LIMIT (1U << BJ_REGION_INDEX_BITS)
#define BJ_REGION_TABLE_BYTES (BJ_REGION_LIMIT * sizeof(struct bj_region_entry))

struct bj_extent {
    uint64_t address;
    uint64_t bytes;
};

struct bj_local_registration {
    struct bj_registration base;
    struct bj_extent extent;
};

struct bj_region_entry {
    _Atomic uint64_t key; /* 0 while the entry is free */
    _Atomic uint64_t address;
    _Atomic uint64_t bytes;
    _Atomic uint64_t access;
};

/* The owner's side. Only the pages that it has used take up memory. */
struct bj_region_table {
    int fd;
    struct bj_region_entry *entries;
    uint64_t generation;
    uint32_t used_count; /* entries from here on have never been used */
    uint32_t free_count;
    uint16_t free_indices[BJ_REGION_LIMIT];
};

int bj_region_table_open(struct bj_region_table *table, struct bj_error *error);
void bj_region_table_close(struct bj_region_table *table);

/* Returns the key, or 0 if the table is full. */
uint64_t bj_region_table_add(struct bj_region_table *table, struct bj_extent extent, enum bj_access access);

/* A server may still be using the entry: the caller must fence every lane before it adds another. */
void bj_region_table_remove(struct bj_region_table *table, uint64_t key);

/* The server's side: finds the memory that `key` opens for `direction`, or says why there is none. */
int bj_region_table_find(const struct bj_region_entry *entries, uint64_t key, enum bj_direction direction,
                         struct bj_extent *extent, struct bj_error *error);

/* No sum is formed, so none can overflow. */
static inline bool bj_extent_holds(struct bj_extent extent, uint64_t address, uint64_t bytes)
{
    return address >= extent.address && bytes <= extent.bytes && address - extent.address <= extent.bytes - bytes;
}

#endif
