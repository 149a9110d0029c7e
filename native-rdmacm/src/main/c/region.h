/* A region as the common code holds it: one registration for each piece on each rail. */
#ifndef BJ_REGION_H
#define BJ_REGION_H

#include "provider.h"

struct bj_whole_region {
    struct bj_region base;
    LIST_ENTRY(bj_whole_region) link;
    char *address;
    size_t bytes;
    struct bj_registration *registrations[]; /* in the order of the keys. Those follow, and then what these point to */
};

/* Returns the registration that holds the local end of a transfer on this rail, or NULL if no single one does. */
const struct bj_registration *bj_region_piece(const struct bj_region *region, const struct bj_rail *rail,
                                              const struct bj_transfer *transfer);

#endif
