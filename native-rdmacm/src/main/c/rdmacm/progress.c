/* All that takes a system call to notice: connection manager events, completion wake-ups and alarms. Timers too. */
#include "lane.h"

#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

bool bj_rdmacm_take_event(struct rdmacm_rail *rail, struct cm_event *event)
{
    struct rdma_cm_event *taken = NULL;
    if (rdma_get_cm_event(rail->events, &taken) != 0) {
        return false;
    }
    *event = (struct cm_event){
        .id = taken->id, .type = taken->event, .status = taken->status, .parameters = taken->param.conn};
    if (taken->param.conn.private_data != NULL) {
        memcpy(event->private_data, taken->param.conn.private_data, taken->param.conn.private_data_len);
    }
    event->parameters.private_data = event->private_data;
    rdma_ack_cm_event(taken);
    return true;
}

static void on_lane_event(struct rdmacm_lane *lane, enum rdma_cm_event_type type)
{
    /* Neither ends a connection: the first follows its end, and the second is a hint about a bonded interface. */
    if (type == RDMA_CM_EVENT_TIMEWAIT_EXIT || type == RDMA_CM_EVENT_ADDR_CHANGE) {
        return;
    }
    if (lane->state != LANE_ACCEPTING) {
        bj_rdmacm_on_disconnected(lane, type);
    } else if (type == RDMA_CM_EVENT_ESTABLISHED) {
        bj_rdmacm_on_established(lane);
        bj_rail_accept(&lane->owner->base, &lane->base);
    } else {
        bj_rdmacm_close_lane(&lane->base);
    }
}

void bj_rdmacm_on_event(struct rdmacm_rail *rail, const struct cm_event *event)
{
    if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST) {
        bj_rdmacm_on_request(rail, event->id, &event->parameters);
    } else if (event->id->context != NULL) {
        on_lane_event(event->id->context, event->type);
    } else if (event->type == RDMA_CM_EVENT_DEVICE_REMOVAL && rail->device.context != NULL) {
        bj_device_leave_epoll(&rail->device, rail->base.epoll_fd);
    }
}

/* Each is acknowledged at once, since destroying a completion queue waits for that. */
static void take_wake_ups(struct rdmacm_rail *rail)
{
    struct ibv_cq *queue = NULL;
    void *lane = NULL;
    while (ibv_get_cq_event(rail->device.completions, &queue, &lane) == 0) {
        ibv_ack_cq_events(queue, 1);
        ((struct rdmacm_lane *)lane)->armed = false;
    }
    eventfd_read(rail->wake_fd, &(eventfd_t){0});
}

static void take_events(struct rdmacm_rail *rail)
{
    if (rail->device.context != NULL) {
        bj_alarm_poll(rail->device.context);
        take_wake_ups(rail);
    }
    struct cm_event event;
    while (bj_rdmacm_take_event(rail, &event)) {
        bj_rdmacm_on_event(rail, &event);
    }
}

void bj_rdmacm_poll_control(struct bj_rail *base)
{
    struct rdmacm_rail *rail = (struct rdmacm_rail *)base;
    /* Read first, so that whatever came in time is seen before its deadline is. */
    int64_t now_ns = bj_now_ns();
    /* One system call in place of four, when nothing has happened. */
    if (epoll_wait(base->epoll_fd, &(struct epoll_event){0}, 1, 0) != 0) {
        take_events(rail);
    }
    bj_rdmacm_sweep(rail, now_ns);
}
