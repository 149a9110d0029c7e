/* Turns completions into events, which wait in the lane until a poll takes them. */
#ifndef BJ_RDMACM_COMPLETION_H
#define BJ_RDMACM_COMPLETION_H

#include "lane.h"

/* Empties the completion queue into `ready`. */
void bj_rdmacm_reap(struct rdmacm_lane *lane);

#endif
