/*
 * No wake-up is missed: the writer stores `written` and then loads `armed`, the reader stores `armed` and then loads
 * `written`, and all four are sequentially consistent, so at least one of them sees the other's store.
 */
#include "ring.h"

#include <errno.h>
#include <string.h>

int bj_ring_put(struct bj_ring_writer *writer, const void *message, uint32_t value)
{
    struct bj_ring *ring = writer->ring;
    if (writer->written - writer->taken >= BJ_RING_SLOTS) {
        writer->taken = atomic_load_explicit(&ring->taken, memory_order_acquire);
        if (writer->written - writer->taken >= BJ_RING_SLOTS) {
            return -EAGAIN;
        }
    }
    struct bj_ring_slot *slot = &ring->slots[writer->written % BJ_RING_SLOTS];
    atomic_store_explicit(&slot->kind, message != NULL ? BJ_EVENT_MESSAGE : BJ_EVENT_IMMEDIATE, memory_order_relaxed);
    atomic_store_explicit(&slot->value, value, memory_order_relaxed);
    if (message != NULL) {
        memcpy(slot->message, message, value);
    }
    atomic_store(&ring->written, ++writer->written);
    return 0;
}

bool bj_ring_claim_wakeup(struct bj_ring_writer *writer)
{
    return atomic_load(&writer->ring->armed) != 0 && atomic_exchange(&writer->ring->armed, 0) != 0;
}

/* Returns how many bytes of the inbox it used, or -EPROTO. There must be room for the longest message. */
static int copy_slot(const struct bj_ring_slot *slot, unsigned char *inbox, struct bj_event *event)
{
    event->kind = atomic_load_explicit(&slot->kind, memory_order_relaxed);
    event->value = atomic_load_explicit(&slot->value, memory_order_relaxed);
    if (event->kind == BJ_EVENT_IMMEDIATE) {
        return 0;
    }
    if (event->kind != BJ_EVENT_MESSAGE || event->value == 0 || event->value > BJ_MESSAGE_BYTES) {
        return -EPROTO;
    }
    event->data = memcpy(inbox, slot->message, event->value);
    return (int)((event->value + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1));
}

int bj_ring_take(struct bj_ring_reader *reader, struct bj_lane *lane, struct bj_event *events, int capacity)
{
    struct bj_ring *ring = reader->ring;
    if (reader->armed) {
        reader->armed = false;
        atomic_store_explicit(&ring->armed, 0, memory_order_relaxed);
    }
    uint32_t written = atomic_load_explicit(&ring->written, memory_order_acquire);
    if (written - reader->taken > BJ_RING_SLOTS) {
        return -EPROTO;
    }
    int count = 0;
    size_t used = 0;
    while (reader->taken != written && count < capacity && used + BJ_MESSAGE_BYTES <= sizeof reader->inbox) {
        events[count] = (struct bj_event){.lane = lane};
        int bytes = copy_slot(&ring->slots[reader->taken % BJ_RING_SLOTS], reader->inbox + used, &events[count]);
        if (bytes < 0) {
            return count > 0 ? count : bytes;
        }
        used += (size_t)bytes;
        count++;
        atomic_store_explicit(&ring->taken, ++reader->taken, memory_order_release);
    }
    return count;
}

bool bj_ring_arm(struct bj_ring_reader *reader)
{
    reader->armed = true;
    atomic_store(&reader->ring->armed, 1);
    return atomic_load(&reader->ring->written) == reader->taken;
}
