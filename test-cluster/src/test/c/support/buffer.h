/*
 * A send or receive buffer: where its blocks lie and what they hold. Each block holds a stream of bytes that follows
 * from a seed, and all other bytes, in gaps and in a guard at each end, hold a filler.
 */
#ifndef BUFFER_H
#define BUFFER_H

#include "layout.h"

#include <stdbool.h>
#include <stdint.h>

#ifndef MAX_PEERS
#define MAX_PEERS 16
#endif

enum {
    GUARD_BYTES = 64,
};

struct block {
    int count;
    const struct layout *layout;
    size_t start; /* of its lower bound in the memory; set by buffer_arrange */
};

struct buffer {
    int peers;
    struct block block[MAX_PEERS];
    int order[MAX_PEERS];  /* the peers, by ascending address */
    int gap;               /* in extents, after each block */
    int origin;            /* the peer whose block has displacement 0 */
    unsigned char *memory; /* the case's own, or else from buffer_arrange */
    size_t bytes;
    bool owns_memory;
    unsigned char filler;
};

/* Gives every peer the same count and layout. */
void buffer_set_blocks(struct buffer *buffer, int count, const struct layout *layout);
void buffer_set_layout(struct buffer *buffer, const struct layout *layout);
void buffer_reverse(struct buffer *buffer);

/* Places the blocks, and allocates memory unless there is some. */
void buffer_arrange(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

/* What MPI is given: the buffer's address, and a block's distance from it in bytes. */
void *buffer_address(const struct buffer *buffer);
ptrdiff_t buffer_displacement(const struct buffer *buffer, int peer);

void buffer_clear(const struct buffer *buffer);
void buffer_write_block(const struct buffer *buffer, int peer, uint64_t seed);
size_t buffer_count_wrong_bytes(const struct buffer *buffer, int peer, uint64_t seed);

/* Counts the bytes outside the blocks that have lost their filler. It clears the blocks in order to do so. */
size_t buffer_count_stray_bytes(const struct buffer *buffer);

#endif
