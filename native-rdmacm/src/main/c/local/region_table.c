#include "region_table.h"

#include "shared_memory.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

static uint16_t index_of(uint64_t key)
{
    return (uint16_t)(key % BJ_REGION_LIMIT);
}

int bj_region_table_open(struct bj_region_table *table, struct bj_error *error)
{
    table->fd = bj_shared_memory_create("bluejay-regions", BJ_REGION_TABLE_BYTES, error);
    if (table->fd < 0) {
        return table->fd;
    }
    table->entries = bj_shared_memory_map(table->fd, BJ_REGION_TABLE_BYTES, PROT_READ | PROT_WRITE, error);
    if (table->entries == NULL) {
        close(table->fd);
        return -ENOMEM;
    }
    return 0;
}

void bj_region_table_close(struct bj_region_table *table)
{
    munmap(table->entries, BJ_REGION_TABLE_BYTES);
    close(table->fd);
}

uint64_t bj_region_table_add(struct bj_region_table *table, struct bj_extent extent, enum bj_access access)
{
    if (table->free_count == 0 && table->used_count == BJ_REGION_LIMIT) {
        return 0;
    }
    uint32_t index = table->free_count > 0 ? table->free_indices[--table->free_count] : table->used_count++;
    uint64_t key = ++table->generation << BJ_REGION_INDEX_BITS | index;
    struct bj_region_entry *entry = &table->entries[index];
    atomic_store_explicit(&entry->address, extent.address, memory_order_relaxed);
    atomic_store_explicit(&entry->bytes, extent.bytes, memory_order_relaxed);
    atomic_store_explicit(&entry->access, access, memory_order_relaxed);
    atomic_store_explicit(&entry->key, key, memory_order_release);
    return key;
}

void bj_region_table_remove(struct bj_region_table *table, uint64_t key)
{
    atomic_store(&table->entries[index_of(key)].key, 0);
    table->free_indices[table->free_count++] = index_of(key);
}

int bj_region_table_find(const struct bj_region_entry *entries, uint64_t key, enum bj_direction direction,
                         struct bj_extent *extent, struct bj_error *error)
{
    const struct bj_region_entry *entry = &entries[index_of(key)];
    if (key == 0 || atomic_load(&entry->key) != key) {
        return bj_fail(error, EACCES, "remote access error: the host has no region with key %#" PRIx64, key);
    }
    enum bj_access needed = direction == BJ_READ ? BJ_ACCESS_REMOTE_READ : BJ_ACCESS_REMOTE_WRITE;
    if (atomic_load_explicit(&entry->access, memory_order_relaxed) != needed) {
        return bj_fail(error, EACCES,
                       "remote access error: the host's region with key %#" PRIx64 " allows no remote %s", key,
                       direction == BJ_READ ? "reads" : "writes");
    }
    extent->address = atomic_load_explicit(&entry->address, memory_order_relaxed);
    extent->bytes = atomic_load_explicit(&entry->bytes, memory_order_relaxed);
    return 0;
}
