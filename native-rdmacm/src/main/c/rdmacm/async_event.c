#include "async_event.h"

#include <pthread.h>
#include <sys/eventfd.h>

/* Process-wide, as librdmacm's device contexts are. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, bj_async_subscriber) subscribers = LIST_HEAD_INITIALIZER(subscribers);

void bj_async_subscribe(struct bj_async_subscriber *subscriber, struct ibv_qp *queue_pair, int port, int wake_fd)
{
    subscriber->queue_pair = queue_pair;
    subscriber->port = port;
    subscriber->wake_fd = wake_fd;
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&subscribers, subscriber, link);
    pthread_mutex_unlock(&lock);
}

void bj_async_unsubscribe(struct bj_async_subscriber *subscriber)
{
    if (subscriber->queue_pair != NULL) {
        pthread_mutex_lock(&lock);
        LIST_REMOVE(subscriber, link);
        pthread_mutex_unlock(&lock);
        subscriber->queue_pair = NULL;
    }
}

/* Compares pointers and follows none, since the event may be about a queue of another library, such as MPI. */
static bool concerns(const struct ibv_async_event *event, const struct bj_async_subscriber *subscriber)
{
    switch (event->event_type) {
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
        return event->element.qp == subscriber->queue_pair;
    case IBV_EVENT_CQ_ERR:
        return event->element.cq == subscriber->queue_pair->send_cq;
    case IBV_EVENT_PORT_ERR:
        return event->element.port_num == subscriber->port;
    case IBV_EVENT_DEVICE_FATAL:
        return true;
    default:
        return false;
    }
}

void bj_async_poll(struct ibv_context *context)
{
    struct ibv_async_event event;
    pthread_mutex_lock(&lock);
    while (ibv_get_async_event(context, &event) == 0) {
        for (struct bj_async_subscriber *subscriber = LIST_FIRST(&subscribers); subscriber != NULL;
             subscriber = LIST_NEXT(subscriber, link)) {
            if (subscriber->queue_pair->context == context && !subscriber->notified && concerns(&event, subscriber)) {
                subscriber->event = event.event_type;
                subscriber->notified = true;
                eventfd_write(subscriber->wake_fd, 1);
            }
        }
        ibv_ack_async_event(&event);
    }
    pthread_mutex_unlock(&lock);
}
