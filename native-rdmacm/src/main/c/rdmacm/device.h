/* The one RDMA device of a rail: its protection domain, its limits, and the memory pinned for it. */
#ifndef BJ_RDMACM_DEVICE_H
#define BJ_RDMACM_DEVICE_H

#include "provider.h"

#include <rdma/rdma_cma.h>

struct bj_device {
    struct ibv_context *context; /* NULL until one is chosen. librdmacm owns it, and shares it within the process */
    struct rdma_cm_id *holder;   /* librdmacm may close the context of a removed device once no id refers to it */
    struct ibv_pd *domain;
    struct ibv_comp_channel *completions;
    struct ibv_device_attr limits;
    const char *name;
};

/* Opens a connection manager channel that never blocks, or says why this machine has no RDMA. */
int bj_open_event_channel(struct rdma_event_channel **channel, struct bj_error *error);

/*
 * Gives the rail the device that `id` is bound to, with its descriptors and its limit on regions. Returns -EXDEV if the
 * rail has another, and -ENETDOWN if the port is not active.
 */
int bj_device_choose(struct bj_device *device, struct rdma_cm_id *id, struct bj_rail *rail, struct bj_error *error);

/* The descriptors of a removed device stay ready for ever, which would keep bj_transport_wait from sleeping. */
void bj_device_leave_epoll(struct bj_device *device, int epoll_fd);

void bj_device_close(struct bj_device *device);

/* Fails unless the port that `id` is bound to is active. */
int bj_device_query_port(const struct bj_device *device, const struct rdma_cm_id *id, struct ibv_port_attr *port,
                         struct bj_error *error);

int bj_device_register(struct bj_device *device, void *address, size_t bytes, unsigned access, struct ibv_mr **pinned,
                       struct bj_error *error);

/* Reports that `action` failed with errno `code`, and blames the locked-memory limit where that is the likely cause. */
int bj_device_fail(const struct bj_device *device, int code, const char *action, struct bj_error *error);

#endif
