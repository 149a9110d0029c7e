#include "async_event.h"

#include <pthread.h>
#include <sys/eventfd.h>

/* Process-wide, as librdmacm's device contexts are. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, bj_alarm) alarms = LIST_HEAD_INITIALIZER(alarms);

void bj_alarm_set(struct bj_alarm *alarm, struct ibv_qp *queue_pair, int port, int wake_fd)
{
    alarm->queue_pair = queue_pair;
    alarm->port = port;
    alarm->wake_fd = wake_fd;
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&alarms, alarm, link);
    pthread_mutex_unlock(&lock);
}

void bj_alarm_cancel(struct bj_alarm *alarm)
{
    if (alarm->queue_pair != NULL) {
        pthread_mutex_lock(&lock);
        LIST_REMOVE(alarm, link);
        pthread_mutex_unlock(&lock);
        alarm->queue_pair = NULL;
    }
}

/* Compares pointers and follows none, since the event may be about a queue of another library, such as MPI. */
static bool concerns(const struct ibv_async_event *event, const struct bj_alarm *alarm)
{
    switch (event->event_type) {
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
        return event->element.qp == alarm->queue_pair;
    case IBV_EVENT_CQ_ERR:
        return event->element.cq == alarm->queue_pair->send_cq;
    case IBV_EVENT_PORT_ERR:
        return event->element.port_num == alarm->port;
    case IBV_EVENT_DEVICE_FATAL:
        return true;
    default:
        return false;
    }
}

void bj_alarm_poll(struct ibv_context *context)
{
    struct ibv_async_event event;
    pthread_mutex_lock(&lock);
    while (ibv_get_async_event(context, &event) == 0) {
        for (struct bj_alarm *alarm = LIST_FIRST(&alarms); alarm != NULL; alarm = LIST_NEXT(alarm, link)) {
            if (alarm->queue_pair->context == context && !alarm->raised && concerns(&event, alarm)) {
                alarm->event = event.event_type;
                alarm->raised = true;
                eventfd_write(alarm->wake_fd, 1);
            }
        }
        ibv_ack_async_event(&event);
    }
    pthread_mutex_unlock(&lock);
}
