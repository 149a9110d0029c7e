/*
 * Brings a device's asynchronous events to the lanes that they concern. All the rails that a process has on it share
 * one queue of such events, so any thread may take one that is meant for another's lane.
 */
#ifndef BJ_RDMACM_ASYNC_EVENT_H
#define BJ_RDMACM_ASYNC_EVENT_H

#include <infiniband/verbs.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

struct bj_async_subscriber {
    LIST_ENTRY(bj_async_subscriber) link;
    struct ibv_qp *queue_pair; /* NULL unless it is subscribed */
    int port;
    int wake_fd; /* an eventfd, signalled when an event concerns the lane */
    atomic_bool notified;
    enum ibv_event_type event; /* the first; valid once notified */
};

void bj_async_subscribe(struct bj_async_subscriber *subscriber, struct ibv_qp *queue_pair, int port, int wake_fd);

/* Must come before the queue pair is destroyed. */
void bj_async_unsubscribe(struct bj_async_subscriber *subscriber);

/* Once this returns, every event that the device has reported so far has reached its subscribers. */
void bj_async_poll(struct ibv_context *context);

#endif
