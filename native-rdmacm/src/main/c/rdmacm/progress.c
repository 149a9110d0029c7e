#include "progress.h"

#include "completion.h"
#include "failure.h"
#include "listen.h"
#include "liveness.h"
#include "post.h"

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

static void on_disconnected(struct rdmacm_lane *lane, enum rdma_cm_event_type type)
{
    const char *peer = lane->peer_address.text;
    if (type == RDMA_CM_EVENT_DEVICE_REMOVAL) {
        bj_lane_break(&lane->base, "lost %s: the device %s was removed", peer, lane->owner->device.name);
    }
    /* A peer also hangs up after a failure, and then the failure is the better cause. */
    bj_rdmacm_reap(lane);
    if (type == RDMA_CM_EVENT_DISCONNECTED) {
        bj_rdmacm_fail(lane, "the peer at %s closed the connection or exited", peer);
    } else {
        bj_rdmacm_fail(lane, "lost %s: %s", peer, rdma_event_str(type));
    }
}

static void on_lane_event(struct rdmacm_lane *lane, enum rdma_cm_event_type type)
{
    /* Neither ends a connection: the first follows its end, and the second is a hint about a bonded interface. */
    if (type == RDMA_CM_EVENT_TIMEWAIT_EXIT || type == RDMA_CM_EVENT_ADDR_CHANGE) {
        return;
    }
    if (lane->state != LANE_ACCEPTING) {
        on_disconnected(lane, type);
    } else if (type == RDMA_CM_EVENT_ESTABLISHED) {
        bj_rdmacm_on_established(lane);
        bj_handshake_accept(&lane->base);
    } else {
        bj_handshake_drop(&lane->base);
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
        bj_lane_wake(lane);
    }
    /* An asynchronous event does not say whose it is. */
    if (eventfd_read(rail->wake_fd, &(eventfd_t){0}) == 0) {
        bj_rail_wake_lanes(&rail->base);
    }
}

static void take_events(struct rdmacm_rail *rail)
{
    if (rail->device.context != NULL) {
        bj_async_poll(rail->device.context);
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

static struct bj_event deliver(struct rdmacm_lane *lane)
{
    struct ready_event ready = lane->ready[lane->ready_first];
    lane->ready_first = (lane->ready_first + 1) % READY_DEPTH;
    lane->ready_count--;
    struct bj_event event = {.lane = &lane->base, .kind = ready.kind};
    if (ready.kind == BJ_EVENT_COMPLETED) {
        lane->transfer_entries -= ready.value;
        return event;
    }
    const char *buffer = lane->memory->buffers[lane->receives_delivered++ % lane->buffer_count].receive;
    event.data = ready.kind == BJ_EVENT_MESSAGE ? buffer : NULL;
    event.value = ready.value;
    return event;
}

int bj_rdmacm_poll_lane(struct bj_lane *base, struct bj_event *events, int capacity)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    bj_rdmacm_check_async(lane);
    bj_rdmacm_reap(lane);
    if (!base->broken) {
        bj_rdmacm_replenish(lane);
    }
    int count = 0;
    while (count < capacity && lane->ready_count > 0) {
        events[count++] = deliver(lane);
    }
    return count;
}

bool bj_rdmacm_arm_lane(struct bj_lane *base)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    if (!lane->armed) {
        lane->armed = ibv_req_notify_cq(lane->completions, 0) == 0;
    }
    /* What completed before the request wakes nobody. Nor does a peer that waits for the credits of the next poll. */
    bj_rdmacm_reap(lane);
    return lane->ready_count == 0 && !base->broken && !lane->async.notified && !bj_rdmacm_owes_credits(lane);
}
