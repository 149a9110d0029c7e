#include "buffers.h"

#include "world.h"

#include <stdlib.h>
#include <string.h>

/* 2^64 over the golden ratio. It is odd, so no word of a block repeats, and it changes every byte. */
#define STRIDE UINT64_C(0x9e3779b97f4a7c15)

static uint64_t calls;

static int blocks_sent(enum bluejay_collective collective)
{
    return collective == BLUEJAY_ALLTOALL ? bj_world.ranks : 1;
}

static int blocks_received(enum bluejay_collective collective)
{
    return collective == BLUEJAY_BROADCAST ? 1 : bj_world.ranks;
}

/* Which of any rank's sent blocks is for this one. */
static int own_index(enum bluejay_collective collective)
{
    return collective == BLUEJAY_ALLTOALL ? bj_world.rank : 0;
}

struct bj_buffers bj_buffers_allocate(enum bluejay_collective collective, int block_bytes)
{
    size_t received_bytes = (size_t)block_bytes * blocks_received(collective);
    struct bj_buffers buffers = {.collective = collective, .block_bytes = block_bytes};
    buffers.send = bj_world_allocate((size_t)block_bytes * blocks_sent(collective));
    buffers.receive = collective == BLUEJAY_BROADCAST ? buffers.send : bj_world_allocate(received_bytes);
    memset(buffers.receive, 0, received_bytes);
    bj_buffers_fill(&buffers);
    return buffers;
}

void bj_buffers_free(struct bj_buffers *buffers)
{
    if (buffers->receive != buffers->send) {
        free(buffers->receive);
    }
    free(buffers->send);
}

static uint64_t first_word(uint64_t call, int source, int destination)
{
    uint64_t word = ((call * bj_world.ranks + source) * bj_world.ranks + destination) * STRIDE;
    return word ^ (word >> 32);
}

static void fill_block(char *block, size_t bytes, uint64_t word)
{
    size_t offset = 0;
    for (; offset + sizeof word <= bytes; offset += sizeof word, word += STRIDE) {
        memcpy(block + offset, &word, sizeof word);
    }
    uint64_t tail = word;
    memcpy(block + offset, &tail, bytes - offset);
}

static bool block_holds(const char *block, size_t bytes, uint64_t word)
{
    uint64_t differences = 0;
    size_t offset = 0;
    for (; offset + sizeof word <= bytes; offset += sizeof word, word += STRIDE) {
        uint64_t found = 0;
        memcpy(&found, block + offset, sizeof found);
        differences |= found ^ word;
    }
    uint64_t tail = word;
    return differences == 0 && memcmp(block + offset, &tail, bytes - offset) == 0;
}

void bj_buffers_fill(struct bj_buffers *buffers)
{
    size_t bytes = buffers->block_bytes;
    buffers->call = ++calls;
    buffers->is_stamped = false;
    for (int index = 0; index < blocks_sent(buffers->collective); index++) {
        fill_block((char *)buffers->send + index * bytes, bytes, first_word(buffers->call, bj_world.rank, index));
    }
}

void bj_buffers_copy_own_block(const struct bj_buffers *buffers)
{
    size_t bytes = buffers->block_bytes;
    if (buffers->collective != BLUEJAY_BROADCAST) {
        memcpy((char *)buffers->receive + bj_world.rank * bytes,
               (const char *)buffers->send + own_index(buffers->collective) * bytes, bytes);
    }
}

void bj_buffers_check(const struct bj_buffers *buffers, const char *variant)
{
    size_t bytes = buffers->block_bytes;
    for (int index = 0; index < blocks_received(buffers->collective); index++) {
        const char *block = (const char *)buffers->receive + index * bytes;
        int source = buffers->collective == BLUEJAY_BROADCAST ? BJ_ROOT : index;
        uint64_t word = first_word(buffers->call, source, own_index(buffers->collective));
        if (!block_holds(block, bytes - buffers->is_stamped, word)) {
            bj_world_fail("%s delivered wrong data in the %zu bytes from rank %d", variant, bytes, source);
        }
    }
}

void bj_buffers_stamp(struct bj_buffers *buffers)
{
    size_t bytes = buffers->block_bytes;
    buffers->is_stamped = true;
    buffers->stamp++;
    for (int peer = 0; peer < bj_world.ranks; peer++) {
        ((uint8_t *)buffers->send)[peer * bytes + bytes - 1] = buffers->stamp;
    }
}

void bj_buffers_check_stamps(const struct bj_buffers *buffers, const char *variant)
{
    size_t bytes = buffers->block_bytes;
    for (int peer = 0; peer < bj_world.ranks; peer++) {
        if (((const uint8_t *)buffers->receive)[peer * bytes + bytes - 1] != buffers->stamp) {
            bj_world_fail("%s delivered a wrong last byte of the %zu from rank %d", variant, bytes, peer);
        }
    }
}
