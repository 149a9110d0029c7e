/*
 * The local ring, driven by steps of three bytes: an operation and a number. It must be a faithful queue until the peer
 * scribbles on it, and stay in bounds after.
 */
#include "local/ring.h"
#include "check.h"
#include "targets.h"

#include <errno.h>

/* So that the positions wrap within a few steps. */
#define FIRST_POSITION (UINT32_MAX - 5)
#define MOST_STEPS 256

static struct bj_ring ring;
static struct bj_ring_writer writer;
static struct bj_ring_reader reader;
static bool scribbled;
static struct {
    bool is_message;
    uint32_t value;
} expected[BJ_RING_SLOTS];

static void reset(void)
{
    ring.written = ring.taken = FIRST_POSITION;
    for (int slot = 0; slot < BJ_RING_SLOTS; slot++) {
        ring.slots[slot].kind = ring.slots[slot].value = 0;
    }
    writer = (struct bj_ring_writer){.ring = &ring, .written = FIRST_POSITION, .taken = FIRST_POSITION};
    reader.ring = &ring;
    reader.taken = FIRST_POSITION;
    scribbled = false;
}

/* Every byte of a message is its position in the queue. */
static void put(bool is_message, uint32_t value)
{
    uint8_t message[BJ_MESSAGE_BYTES];
    uint32_t position = writer.written;
    memset(message, (uint8_t)position, is_message ? value : 0);
    int status = bj_ring_put(&writer, is_message ? message : NULL, value);
    CHECK(scribbled || status == (position - reader.taken == BJ_RING_SLOTS ? -EAGAIN : 0));
    if (status == 0) {
        expected[position % BJ_RING_SLOTS].is_message = is_message;
        expected[position % BJ_RING_SLOTS].value = value;
    }
}

static void check_event(const struct bj_event *event, uint32_t position)
{
    bool is_message = event->kind == BJ_EVENT_MESSAGE;
    CHECK(is_message || event->kind == BJ_EVENT_IMMEDIATE);
    if (is_message) {
        const uint8_t *message = event->data;
        CHECK(event->value >= 1 && event->value <= BJ_MESSAGE_BYTES);
        CHECK(message >= reader.inbox && message + event->value <= reader.inbox + sizeof reader.inbox);
        CHECK(scribbled || (message[0] == (uint8_t)position && message[event->value - 1] == (uint8_t)position));
    }
    CHECK(scribbled || is_message == expected[position % BJ_RING_SLOTS].is_message);
    CHECK(scribbled || event->value == expected[position % BJ_RING_SLOTS].value);
}

static void take(int capacity)
{
    struct bj_event events[BJ_RING_SLOTS];
    uint32_t position = reader.taken;
    int count = bj_ring_take(&reader, NULL, events, capacity);
    CHECK(count <= capacity && (count >= 0 || (scribbled && count == -EPROTO)));
    CHECK(scribbled || (count == 0) == (position == writer.written));
    for (int i = 0; i < count; i++) {
        check_event(&events[i], position + (uint32_t)i);
    }
}

static void scribble(uint8_t place, int16_t number)
{
    struct bj_ring_slot *slot = &ring.slots[(reader.taken + place / 4) % BJ_RING_SLOTS];
    _Atomic uint32_t *words[] = {&ring.written, &ring.taken, &slot->kind, &slot->value};
    *words[place % 4] += (uint32_t)number;
    scribbled = true;
}

void fuzz_ring(const uint8_t *data, size_t bytes)
{
    reset();
    for (size_t step = 0; step < bytes / 3 && step < MOST_STEPS; step++, data += 3) {
        uint16_t number = (uint16_t)(data[1] << 8 | data[2]);
        if (data[0] % 4 == 0) {
            put(true, 1 + number % BJ_MESSAGE_BYTES);
        } else if (data[0] % 4 == 1) {
            put(false, number);
        } else if (data[0] % 4 == 2) {
            take(1 + number % BJ_RING_SLOTS);
        } else {
            scribble(data[0] / 4, (int16_t)number);
        }
    }
    take(BJ_RING_SLOTS);
}
