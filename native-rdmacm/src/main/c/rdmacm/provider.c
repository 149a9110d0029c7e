/* The rdmacm provider: reliable connections through librdmacm and libibverbs. */
#include "lane.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void close_rail(struct bj_rail *base)
{
    struct rdmacm_rail *rail = (struct rdmacm_rail *)base;
    while (!LIST_EMPTY(&rail->accepting)) {
        bj_rdmacm_close_lane(&LIST_FIRST(&rail->accepting)->base);
    }
    while (rail->listener_count > 0) {
        rdma_destroy_id(rail->listeners[--rail->listener_count]);
    }
    bj_device_close(&rail->device);
    if (rail->wake_fd >= 0) {
        close(rail->wake_fd);
    }
    rdma_destroy_event_channel(rail->events);
}

static int open_rail(struct bj_rail *base, struct bj_error *error)
{
    struct rdmacm_rail *rail = (struct rdmacm_rail *)base;
    LIST_INIT(&rail->accepting);
    struct bj_error cause;
    int status = bj_open_event_channel(&rail->events, &cause);
    if (status < 0) {
        return bj_fail(error, -status, "cannot open the rdmacm transport: %s", cause.text);
    }
    struct epoll_event readable = {.events = EPOLLIN};
    rail->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (rail->wake_fd < 0 || epoll_ctl(base->epoll_fd, EPOLL_CTL_ADD, rail->wake_fd, &readable) != 0 ||
        epoll_ctl(base->epoll_fd, EPOLL_CTL_ADD, rail->events->fd, &readable) != 0) {
        status = bj_fail(error, errno, "cannot open the rdmacm transport: %m");
        close_rail(base);
    }
    return status;
}

const struct bj_provider bj_rdmacm_provider = {
    .name = "rdmacm",
    .rail_bytes = sizeof(struct rdmacm_rail),
    .open = open_rail,
    .close = close_rail,
    .listen = bj_rdmacm_listen,
    .connect = bj_rdmacm_connect,
    .poll_control = bj_rdmacm_poll_control,
    .poll_lane = bj_rdmacm_poll_lane,
    .arm_lane = bj_rdmacm_arm_lane,
    .register_region = bj_rdmacm_register,
    .deregister_region = bj_rdmacm_deregister,
    .send = bj_rdmacm_send,
    .notify = bj_rdmacm_notify,
    .post = bj_rdmacm_post,
    .describe_lane = bj_rdmacm_describe_lane,
    .close_lane = bj_rdmacm_close_lane,
};
