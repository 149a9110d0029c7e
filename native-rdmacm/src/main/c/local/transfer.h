/* One-sided reads and writes of a host's memory, by cross-memory attach. */
#ifndef BJ_LOCAL_TRANSFER_H
#define BJ_LOCAL_TRANSFER_H

#include "provider.h"

/* As in struct bj_provider. The data has moved when it returns, and none has if any transfer is out of bounds. */
int bj_local_post(struct bj_lane *base, enum bj_direction direction, const struct bj_registration *local,
                  uint64_t remote_key, const struct bj_transfer *transfers, int count);

#endif
