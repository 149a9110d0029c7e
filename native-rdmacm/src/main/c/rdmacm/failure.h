/* Puts into words why a lane broke. Each of these breaks the lane with a cause for the user, and shuts it. */
#ifndef BJ_RDMACM_FAILURE_H
#define BJ_RDMACM_FAILURE_H

#include "lane.h"

/* Does nothing unless an asynchronous event of the device has concerned the lane. */
void bj_rdmacm_check_async(struct rdmacm_lane *lane);

/* Gives this cause unless there is such an event, which knows better than the failures that follow from it. */
void bj_rdmacm_fail(struct rdmacm_lane *lane, const char *format, ...) __attribute__((format(printf, 2, 3)));

void bj_rdmacm_on_failed_work(struct rdmacm_lane *lane, enum work_kind kind, const struct ibv_wc *completion);
void bj_rdmacm_on_refused_work(struct rdmacm_lane *lane, int code);
void bj_rdmacm_on_silence(struct rdmacm_lane *lane);

#endif
