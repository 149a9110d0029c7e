/*
 * One side of a request, as memory that the server can reach: the program's own where that is possible, and otherwise
 * pooled memory that holds the blocks back to back. These functions take the library's lock themselves.
 */
#ifndef BJ_BUFFER_H
#define BJ_BUFFER_H

#include "memory/cache.h"
#include "offload/layout.h"
#include "session/wire.h"

struct bj_buffer {
    struct bj_layout layout; /* the caller fills in this and the next, and zeroes the rest */
    bool must_pack;
    struct bj_wire_buffer wire;
    struct bj_pin *pin; /* NULL if there are no bytes */
    bool packed;
};

/* After either of these the buffer no longer depends on the call's arrays or datatypes. */
bool bj_buffer_prepare_send(struct bj_buffer *buffer, struct bj_fault *fault);
bool bj_buffer_prepare_receive(struct bj_buffer *buffer, struct bj_fault *fault);

/* For a buffer with no blocks, whose `wire` is a copy of a receive buffer's. Lets servers read that memory. */
bool bj_buffer_expose(struct bj_buffer *buffer, struct bj_fault *fault);

/* Puts what was received where the program wants it. */
bool bj_buffer_deliver(const struct bj_buffer *buffer, struct bj_fault *fault);

/* Works in any state. */
void bj_buffer_free(struct bj_buffer *buffer);

#endif
