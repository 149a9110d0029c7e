/* Calls on memory that a case maps for itself. */
#ifndef AREA_H
#define AREA_H

#include "exchange.h"

enum {
    AREA_BYTES = 256 * KIB,
    AREA_BLOCK_BYTES = 24 * KIB,
};

unsigned char *map_area(void *address, size_t bytes, int flags);

/* A call on the world, whose buffers each fit an area. NULL leaves a buffer to the exchange. */
struct exchange exchange_in(unsigned char *send, unsigned char *receive);

#endif
