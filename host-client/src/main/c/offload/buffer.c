#include "offload/buffer.h"

#include "base.h"
#include "memory/allocation.h"
#include "memory/mappings.h"

#include <stdlib.h>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(address, bytes) ((void)(address), (void)(bytes))
#endif

/* Gaps are pinned and exposed along with the blocks. Beyond both of these bounds, a copy is better. */
#define HARMLESS_GAP_BYTES (UINT64_C(16) << 20)
#define GAP_BYTES_PER_DATA_BYTE 8

/* Linux maps nothing below this. */
#define LOWEST_ADDRESS 4096

/* How much data a layout has, and where it lies. */
struct block_range {
    uint64_t bytes;  /* in all blocks; UINT64_MAX on overflow */
    bool plain;      /* no block needs its datatype, and even ones lie back to back */
    uintptr_t start; /* of the blocks that need no datatype */
    uintptr_t end;
};

static uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static struct block_range measure_blocks(const struct bj_layout *layout)
{
    struct block_range range = {.plain = !layout->even, .start = UINTPTR_MAX};
    for (int i = 0; i < layout->count; i++) {
        struct bj_block block = bj_layout_block(layout, i);
        range.bytes = saturating_sum(range.bytes, block.bytes);
        if (block.type != BJ_NO_HANDLE) {
            range.plain = false;
        } else if (block.bytes > 0) {
            uintptr_t end = saturating_sum(block.address, block.bytes);
            range.start = block.address < range.start ? block.address : range.start;
            range.end = end > range.end ? end : range.end;
        }
    }
    return range;
}

/* The usual case takes no time for each member. */
static struct block_range measure_layout(const struct bj_layout *layout)
{
    const struct bj_block *first = &layout->first;
    uint64_t bytes = 0;
    if (layout->even && first->type == BJ_NO_HANDLE && first->bytes == layout->stride &&
        !__builtin_mul_overflow(first->bytes, layout->count, &bytes)) {
        return (struct block_range){bytes, true, first->address, saturating_sum(first->address, bytes)};
    }
    return measure_blocks(layout);
}

static uint64_t gap_bytes(const struct block_range *range)
{
    uint64_t length = range->end - range->start;
    return length > range->bytes ? length - range->bytes : 0;
}

/* Between absolute addresses lie other people's objects, however short the gap. */
static bool suits_one_region(const struct bj_layout *layout, const struct block_range *range)
{
    uint64_t gaps = gap_bytes(range);
    bool modest = gaps <= HARMLESS_GAP_BYTES || gaps / GAP_BYTES_PER_DATA_BYTE <= range->bytes;
    return range->plain && (layout->absolute ? gaps == 0 : modest);
}

static struct bj_pin *pin_range(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    bj_lock();
    struct bj_pin *pin = bj_allocation_pin(address, bytes, access);
    if (pin == NULL) {
        pin = bj_cache_pin(address, bytes, access, error);
    }
    bj_unlock();
    return pin;
}

/* These are the blocks that we copy ourselves. MPI packs the others, and may be able to reach a GPU's memory. */
static bool can_copy_plain_blocks(const struct bj_layout *layout, enum bj_access access, struct bj_error *error)
{
    for (int i = 0; i < layout->count; i++) {
        struct bj_block block = bj_layout_block(layout, i);
        if (block.type == BJ_NO_HANDLE && block.bytes > 0 &&
            !bj_mappings_allow(block.address, block.bytes, access, error)) {
            return false;
        }
    }
    return true;
}

/* Pins the blocks where they lie, or else borrows memory to pack them in. */
static bool find_memory(struct bj_buffer *buffer, const struct block_range *range, enum bj_access access,
                        struct bj_error *error)
{
    if (!buffer->must_pack && suits_one_region(&buffer->layout, range)) {
        buffer->wire.address = range->start;
        buffer->wire.length = range->end - range->start;
        buffer->pin = pin_range(range->start, buffer->wire.length, access, error);
        if (buffer->pin != NULL || gap_bytes(range) == 0) {
            return buffer->pin != NULL;
        }
    }
    if (!can_copy_plain_blocks(&buffer->layout, access, error)) {
        return false;
    }
    bj_lock();
    buffer->pin = bj_cache_borrow(range->bytes, access, error);
    bj_unlock();
    if (buffer->pin == NULL) {
        return false;
    }
    buffer->packed = true;
    buffer->wire.address = buffer->pin->address;
    buffer->wire.length = range->bytes;
    return true;
}

static void describe_blocks(struct bj_buffer *buffer)
{
    const struct bj_layout *layout = &buffer->layout;
    struct bj_wire_buffer *wire = &buffer->wire;
    if (layout->even) {
        wire->count = layout->first.bytes;
        return;
    }
    wire->table_length = layout->count;
    wire->counts = bj_allocate(2 * wire->table_length, sizeof(uint64_t));
    wire->displacements = wire->counts + wire->table_length;
    uint64_t packed_bytes = 0;
    for (int i = 0; i < layout->count; i++) {
        const struct bj_block *block = &layout->blocks[i];
        if (block->bytes > 0) {
            wire->counts[i] = block->bytes;
            wire->displacements[i] = buffer->packed ? packed_bytes : block->address - wire->address;
            packed_bytes += block->bytes;
        }
    }
}

static void take_keys(struct bj_buffer *buffer)
{
    struct bj_wire_buffer *wire = &buffer->wire;
    wire->keys = bj_region_keys(buffer->pin->region, wire->address, wire->length, &wire->key_count);
    wire->piece_bytes = buffer->pin->region->piece_bytes;
}

static bool prepare(struct bj_buffer *buffer, enum bj_access access, const char *name, struct bj_fault *fault)
{
    struct block_range range = measure_layout(&buffer->layout);
    if (range.bytes > INT64_MAX || range.end == UINTPTR_MAX) {
        return bj_fault_set(fault, BJ_FAULT_BAD_REQUEST, "the %s buffer does not fit the address space", name);
    }
    if (range.bytes > 0) {
        if (range.start < LOWEST_ADDRESS) {
            return bj_fault_set(fault, BJ_FAULT_BAD_REQUEST, "the %s buffer is null, but its count is not 0", name);
        }
        struct bj_error error;
        if (!find_memory(buffer, &range, access, &error)) {
            return bj_fault_set(fault, BJ_FAULT_NO_MEMORY, "the %s buffer cannot be pinned: %s", name, error.text);
        }
        take_keys(buffer);
    }
    describe_blocks(buffer);
    return true;
}

static bool copy_blocks(const struct bj_buffer *buffer, bool packing, struct bj_fault *fault)
{
    char *packed = (char *)buffer->wire.address;
    for (int i = 0; i < buffer->layout.count; i++) {
        struct bj_block block = bj_layout_block(&buffer->layout, i);
        if (block.bytes > 0 && !bj_block_copy(&block, packed, packing)) {
            return bj_fault_set(fault, BJ_FAULT_BAD_REQUEST, "MPI cannot %s block %d; see that its buffer is not null",
                                packing ? "pack" : "unpack", i);
        }
        packed += block.bytes;
    }
    return true;
}

bool bj_buffer_prepare_send(struct bj_buffer *buffer, struct bj_fault *fault)
{
    return prepare(buffer, BJ_ACCESS_REMOTE_READ, "send", fault) &&
           (!buffer->packed || copy_blocks(buffer, true, fault));
}

bool bj_buffer_prepare_receive(struct bj_buffer *buffer, struct bj_fault *fault)
{
    if (!prepare(buffer, BJ_ACCESS_REMOTE_WRITE, "receive", fault)) {
        return false;
    }
    if (buffer->packed) {
        bj_layout_retain_types(&buffer->layout);
    }
    return true;
}

bool bj_buffer_expose(struct bj_buffer *buffer, struct bj_fault *fault)
{
    if (buffer->wire.length == 0) {
        return true;
    }
    struct bj_error error;
    buffer->pin = pin_range(buffer->wire.address, buffer->wire.length, BJ_ACCESS_REMOTE_READ, &error);
    if (buffer->pin == NULL) {
        return bj_fault_set(fault, BJ_FAULT_NO_MEMORY, "the buffer cannot be pinned to be passed on: %s", error.text);
    }
    take_keys(buffer);
    return true;
}

/* Valgrind sees no write of the server's. The gaps between the blocks stay as they were. */
static void tell_valgrind(const struct bj_buffer *buffer)
{
    for (int i = 0; i < buffer->layout.count; i++) {
        struct bj_block block = bj_layout_block(&buffer->layout, i);
        VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(block.address, block.bytes);
    }
}

bool bj_buffer_deliver(const struct bj_buffer *buffer, struct bj_fault *fault)
{
    if (RUNNING_ON_VALGRIND && !buffer->packed) {
        tell_valgrind(buffer);
    }
    return !buffer->packed || copy_blocks(buffer, false, fault);
}

void bj_buffer_free(struct bj_buffer *buffer)
{
    if (buffer->pin != NULL) {
        bj_lock();
        bj_cache_count_use(buffer->pin);
        bj_cache_release(buffer->pin);
        bj_unlock();
    }
    free(buffer->wire.counts);
    bj_layout_free(&buffer->layout);
    *buffer = (struct bj_buffer){0};
}
