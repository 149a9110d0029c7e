/* The rdmacm provider: reliable connections through librdmacm and libibverbs. */
#include "rdmacm.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void close_transport(struct bj_transport *base)
{
    struct rdmacm_transport *transport = (struct rdmacm_transport *)base;
    while (!LIST_EMPTY(&transport->accepting)) {
        bj_rdmacm_close_lane(&LIST_FIRST(&transport->accepting)->base);
    }
    if (transport->listener != NULL) {
        rdma_destroy_id(transport->listener);
    }
    bj_device_close(&transport->device);
    if (transport->wake_fd >= 0) {
        close(transport->wake_fd);
    }
    rdma_destroy_event_channel(transport->events);
}

static int open_transport(struct bj_transport *base, struct bj_error *error)
{
    struct rdmacm_transport *transport = (struct rdmacm_transport *)base;
    LIST_INIT(&transport->accepting);
    struct bj_error cause;
    int status = bj_open_event_channel(&transport->events, &cause);
    if (status < 0) {
        return bj_fail(error, -status, "cannot open the rdmacm transport: %s", cause.text);
    }
    struct epoll_event readable = {.events = EPOLLIN};
    transport->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (transport->wake_fd < 0 || epoll_ctl(base->epoll_fd, EPOLL_CTL_ADD, transport->wake_fd, &readable) != 0 ||
        epoll_ctl(base->epoll_fd, EPOLL_CTL_ADD, transport->events->fd, &readable) != 0) {
        status = bj_fail(error, errno, "cannot open the rdmacm transport: %m");
        close_transport(base);
    }
    return status;
}

const struct bj_provider bj_rdmacm_provider = {
    .name = "rdmacm",
    .transport_bytes = sizeof(struct rdmacm_transport),
    .open = open_transport,
    .close = close_transport,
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
    .close_lane = bj_rdmacm_close_lane,
};
