/* Turns completions into notices and ended posts, which wait in the lane until a poll takes them. */
#ifndef BJ_OFI_COMPLETION_H
#define BJ_OFI_COMPLETION_H

#include "lane.h"

/* Lets the provider work, and empties the completion queue. It needs the rail's lock. */
void bj_ofi_reap(struct ofi_lane *lane);

#endif
