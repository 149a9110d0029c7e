/*
 * A software provider serves remote access only inside its calls, and a host makes none while it computes. So one
 * thread for each rail serves the lanes that this end connected. A server polls anyway, and gets no thread.
 */
#ifndef BJ_OFI_PROGRESS_H
#define BJ_OFI_PROGRESS_H

#include "lane.h"

/* Hands a connected lane to the rail's thread, which starts with the first. */
int bj_ofi_start_serving(struct ofi_lane *lane, struct bj_error *error);
void bj_ofi_stop_progress(struct ofi_rail *rail);

/* Does the thread's work on one lane, under the lock. Returns whether it may sleep until a descriptor is ready. */
bool bj_ofi_serve(struct ofi_lane *lane);
/* Handles an open lane's control socket once it is readable, under the lock. */
void bj_ofi_on_control_ready(struct ofi_lane *lane);

/* As in struct bj_provider. */
int bj_ofi_poll_lane(struct bj_lane *base, struct bj_event *events, int capacity);
bool bj_ofi_arm_lane(struct bj_lane *base);

#endif
