/*
 * Brings a device's asynchronous events to the lanes that they concern. All the rails that a process has on it share
 * one queue of such events, so any thread may take one that is meant for another's lane.
 */
#ifndef BJ_RDMACM_ALARM_H
#define BJ_RDMACM_ALARM_H

#include <infiniband/verbs.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

struct bj_alarm {
    LIST_ENTRY(bj_alarm) link;
    struct ibv_qp *queue_pair; /* NULL unless the alarm is set */
    int port;
    int wake_fd; /* an eventfd, signalled when the alarm is raised */
    atomic_bool raised;
    enum ibv_event_type event; /* the first; valid once raised */
};

void bj_alarm_set(struct bj_alarm *alarm, struct ibv_qp *queue_pair, int port, int wake_fd);

/* Must come before the queue pair is destroyed. */
void bj_alarm_cancel(struct bj_alarm *alarm);

/* Once this returns, every event that the device has reported so far has raised its alarms. */
void bj_alarm_poll(struct ibv_context *context);

#endif
