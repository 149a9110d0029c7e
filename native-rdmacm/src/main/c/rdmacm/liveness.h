/*
 * Notices a peer that is out of reach. The device does that for a lane with work under way, by running out of retries.
 * A quiet lane gets a probe, which the peer's device answers alone: so a stopped process is as alive as a running one.
 */
#ifndef BJ_RDMACM_LIVENESS_H
#define BJ_RDMACM_LIVENESS_H

#include "rail.h"

/* Probes quiet lanes, and breaks those whose probes were out of time at now_ns. */
void bj_rdmacm_sweep(struct rdmacm_rail *rail, int64_t now_ns);

#endif
