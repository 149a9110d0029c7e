#include "buffer.h"

#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Visits the data of a block, in the order in which it travels. */
struct walk {
    const struct buffer *buffer;
    const struct block *block;
    int element;
    int run;
    unsigned char *data;
    size_t bytes;
};

static struct walk walk_block(const struct buffer *buffer, int peer)
{
    return (struct walk){.buffer = buffer, .block = &buffer->block[peer]};
}

static bool walk_on(struct walk *walk)
{
    const struct layout *layout = walk->block->layout;
    if (walk->element == walk->block->count || layout->bytes == 0) {
        return false;
    }
    const struct run *run = &layout->run[walk->run];
    ptrdiff_t offset = walk->element * layout->extent + run->offset - layout->lower_bound;
    walk->data = walk->buffer->memory + walk->block->start + offset;
    walk->bytes = run->bytes;
    if (layout->runs == 1 && (size_t)layout->extent == run->bytes) {
        walk->bytes *= (size_t)walk->block->count;
        walk->element = walk->block->count;
    } else if (++walk->run == layout->runs) {
        walk->run = 0;
        walk->element++;
    }
    return true;
}

/* It has no short period, so data that lands 4 GiB off is as wrong as data that lands one byte off. */
static unsigned char stream_byte(uint64_t position)
{
    uint64_t mixed = position * 0x9E3779B97F4A7C15U;
    return (unsigned char)(((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U) >> 56);
}

/* How far an element's data reaches past its extent, as a matrix column's does once it is resized. */
static size_t overhang_bytes(const struct layout *layout)
{
    ptrdiff_t overhang = 0;
    for (int i = 0; i < layout->runs; i++) {
        ptrdiff_t end = layout->run[i].offset + (ptrdiff_t)layout->run[i].bytes;
        overhang = MAX(overhang, end - layout->lower_bound - layout->extent);
    }
    return (size_t)overhang;
}

void buffer_set_blocks(struct buffer *buffer, int count, const struct layout *layout)
{
    for (int peer = 0; peer < buffer->peers; peer++) {
        buffer->block[peer] = (struct block){.count = count, .layout = layout};
    }
}

void buffer_set_layout(struct buffer *buffer, const struct layout *layout)
{
    for (int peer = 0; peer < buffer->peers; peer++) {
        buffer->block[peer].layout = layout;
    }
}

void buffer_reverse(struct buffer *buffer)
{
    for (int i = 0; i < buffer->peers; i++) {
        buffer->order[i] = buffer->peers - 1 - i;
    }
    buffer->origin = buffer->order[0];
}

void buffer_arrange(struct buffer *buffer)
{
    size_t end = GUARD_BYTES;
    size_t overhang = 0;
    for (int i = 0; i < buffer->peers; i++) {
        struct block *block = &buffer->block[buffer->order[i]];
        block->start = end;
        end += ((size_t)block->count + (size_t)buffer->gap) * (size_t)block->layout->extent;
        overhang = MAX(overhang, overhang_bytes(block->layout));
    }
    buffer->bytes = end + overhang + GUARD_BYTES;
    if (buffer->memory == NULL) {
        buffer->memory = malloc(buffer->bytes);
        REQUIRE(buffer->memory != NULL);
        buffer->owns_memory = true;
    }
}

void buffer_release(struct buffer *buffer)
{
    if (buffer->owns_memory) {
        free(buffer->memory);
        buffer->memory = NULL;
        buffer->owns_memory = false;
    }
}

static ptrdiff_t offset_of(const struct block *block)
{
    return (ptrdiff_t)block->start - block->layout->lower_bound;
}

void *buffer_address(const struct buffer *buffer)
{
    /* In integers, since a type of absolute addresses leads back to MPI_BOTTOM. */
    return (void *)((uintptr_t)buffer->memory + (uintptr_t)offset_of(&buffer->block[buffer->origin]));
}

ptrdiff_t buffer_displacement(const struct buffer *buffer, int peer)
{
    return offset_of(&buffer->block[peer]) - offset_of(&buffer->block[buffer->origin]);
}

void buffer_clear(const struct buffer *buffer)
{
    memset(buffer->memory, buffer->filler, buffer->bytes);
}

void buffer_write_block(const struct buffer *buffer, int peer, uint64_t seed)
{
    for (struct walk walk = walk_block(buffer, peer); walk_on(&walk);) {
        for (size_t i = 0; i < walk.bytes; i++) {
            walk.data[i] = stream_byte(seed++);
        }
    }
}

size_t buffer_count_wrong_bytes(const struct buffer *buffer, int peer, uint64_t seed)
{
    size_t wrong = 0;
    for (struct walk walk = walk_block(buffer, peer); walk_on(&walk);) {
        for (size_t i = 0; i < walk.bytes; i++) {
            wrong += walk.data[i] != stream_byte(seed++);
        }
    }
    return wrong;
}

size_t buffer_count_stray_bytes(const struct buffer *buffer)
{
    for (int peer = 0; peer < buffer->peers; peer++) {
        for (struct walk walk = walk_block(buffer, peer); walk_on(&walk);) {
            memset(walk.data, buffer->filler, walk.bytes);
        }
    }
    size_t stray = 0;
    for (size_t i = 0; i < buffer->bytes; i++) {
        stray += buffer->memory[i] != buffer->filler;
    }
    return stray;
}
