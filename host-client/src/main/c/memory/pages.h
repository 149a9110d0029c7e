#ifndef BJ_PAGES_H
#define BJ_PAGES_H

#include "transport.h"

#include <stdbool.h>

/*
 * Returns false, and why, unless the whole range is mapped and allows the access. A NIC checks this
 * when it pins. A provider that pins nothing would find out in mid-transfer, at the cost of the whole session.
 */
bool bj_pages_allow(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error);

#endif
