/*
 * A queue of messages and immediates in shared memory, with one writer and one reader. Each keeps its own position in
 * private memory and checks whatever the other can write.
 */
#ifndef BJ_LOCAL_RING_H
#define BJ_LOCAL_RING_H

#include "provider.h"

#include <stdalign.h>
#include <stdatomic.h>

#define BJ_RING_SLOTS 64
#define BJ_CACHE_LINE_BYTES 64

struct bj_ring_slot {
    alignas(BJ_CACHE_LINE_BYTES) _Atomic uint32_t kind; /* BJ_EVENT_MESSAGE or BJ_EVENT_IMMEDIATE */
    _Atomic uint32_t value;
    unsigned char message[BJ_MESSAGE_BYTES];
};

struct bj_ring {
    alignas(BJ_CACHE_LINE_BYTES) _Atomic uint32_t written;
    alignas(BJ_CACHE_LINE_BYTES) _Atomic uint32_t taken;
    alignas(BJ_CACHE_LINE_BYTES) _Atomic uint32_t armed; /* the reader may be asleep */
    struct bj_ring_slot slots[BJ_RING_SLOTS];
};

struct bj_ring_writer {
    struct bj_ring *ring;
    uint32_t written;
    uint32_t taken; /* as last seen, so that most sends leave the reader's cache line alone */
};

struct bj_ring_reader {
    struct bj_ring *ring;
    uint32_t taken;
    bool armed;
    /* Messages are copied here, which frees their slots at once and keeps them out of the writer's reach. */
    alignas(max_align_t) unsigned char inbox[4 * BJ_MESSAGE_BYTES];
};

/* Returns 0, or -EAGAIN if the ring is full. `message` is NULL for an immediate. */
int bj_ring_put(struct bj_ring_writer *writer, const void *message, uint32_t value);

/* After a put: returns whether the writer must wake the reader. That is true once for each arming. */
bool bj_ring_claim_wakeup(struct bj_ring_writer *writer);

/* Returns how many events of `lane` it stored, or -EPROTO if the ring is corrupt. They last until the next call. */
int bj_ring_take(struct bj_ring_reader *reader, struct bj_lane *lane, struct bj_event *events, int capacity);

/* Asks to be woken by the next put. Returns false if the ring is not empty. */
bool bj_ring_arm(struct bj_ring_reader *reader);

#endif
