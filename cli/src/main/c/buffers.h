/* The buffers of a collective, and the data that proves a call right. */
#ifndef BJ_BENCH_BUFFERS_H
#define BJ_BENCH_BUFFERS_H

#include "bluejay.h"

#include <stdbool.h>
#include <stdint.h>

#define BJ_ROOT 0

struct bj_buffers {
    enum bluejay_collective collective;
    void *send;
    void *receive; /* of a broadcast, the same */
    int block_bytes;
    uint64_t call; /* names the data last put in */
    bool is_stamped;
    uint8_t stamp;
};

struct bj_buffers bj_buffers_allocate(enum bluejay_collective collective, int block_bytes);
void bj_buffers_free(struct bj_buffers *buffers);

/* Puts in data that depends on the call, the source, the destination and the offset. All ranks fill in step. */
void bj_buffers_fill(struct bj_buffers *buffers);

/* For a call that leaves out the block which a rank sends to itself. */
void bj_buffers_copy_own_block(const struct bj_buffers *buffers);

/* Ends the run unless every received byte is what its source last put in. */
void bj_buffers_check(const struct bj_buffers *buffers, const char *variant);

/* For alltoalls in a loop, which filling and checking would slow: changes and checks only each block's last byte. */
void bj_buffers_stamp(struct bj_buffers *buffers);
void bj_buffers_check_stamps(const struct bj_buffers *buffers, const char *variant);

#endif
