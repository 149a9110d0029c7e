/* What the kernel says of the mappings that hold a range of memory. */
#ifndef BJ_MAPPINGS_H
#define BJ_MAPPINGS_H

#include "transport.h"

#include <stdbool.h>
#include <stdint.h>

struct bj_range {
    uintptr_t start;
    uintptr_t end;
};

/*
 * Widens the range to whole mappings. Returns false unless all of it is mapped, and only this process can take its
 * pages away. Anyone can truncate a file or punch a hole in shared memory, and even private copies of the pages then
 * go.
 */
bool bj_mappings_widen_if_private(struct bj_range *range);

/* Returns false, and why, unless the whole range is the host's own memory, is mapped, and allows the access. */
bool bj_mappings_allow(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error);

#endif
