/* What a poll does: it takes the lanes' completions, and all that needs a system call or a timer to notice. */
#ifndef BJ_RDMACM_PROGRESS_H
#define BJ_RDMACM_PROGRESS_H

#include "rail.h"

/* A connection manager event that has been acknowledged, so that its id can be destroyed without blocking. */
struct cm_event {
    struct rdma_cm_id *id;
    enum rdma_cm_event_type type;
    int status;
    struct rdma_conn_param parameters; /* its private_data points at the next field */
    char private_data[UINT8_MAX + 1];  /* ends in a zero */
};

bool bj_rdmacm_take_event(struct rdmacm_rail *rail, struct cm_event *event);
void bj_rdmacm_on_event(struct rdmacm_rail *rail, const struct cm_event *event);

/* As in struct bj_provider. */
void bj_rdmacm_poll_control(struct bj_rail *base);
int bj_rdmacm_poll_lane(struct bj_lane *base, struct bj_event *events, int capacity);
bool bj_rdmacm_arm_lane(struct bj_lane *base);

#endif
