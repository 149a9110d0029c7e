/* The rdmacm provider: reliable connections through librdmacm and libibverbs. */
#include "connect.h"
#include "listen.h"
#include "post.h"
#include "progress.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/epoll.h>

static void close_rail(struct bj_rail *base)
{
    struct rdmacm_rail *rail = (struct rdmacm_rail *)base;
    while (rail->listener_count > 0) {
        rdma_destroy_id(rail->listeners[--rail->listener_count]);
    }
    bj_device_close(&rail->device);
    bj_close_fd(rail->wake_fd);
    rdma_destroy_event_channel(rail->events);
}

static int open_rail(struct bj_rail *base, struct bj_error *error)
{
    struct rdmacm_rail *rail = (struct rdmacm_rail *)base;
    struct bj_error cause;
    int status = bj_open_event_channel(&rail->events, &cause);
    if (status < 0) {
        return bj_fail(error, -status, "cannot open the rdmacm transport: %s", cause.text);
    }
    rail->wake_fd = bj_open_eventfd(base->epoll_fd, NULL);
    if (rail->wake_fd < 0 || !bj_epoll_add(base->epoll_fd, rail->events->fd, EPOLLIN, NULL)) {
        status = bj_fail(error, errno, "cannot open the rdmacm transport: %m");
        close_rail(base);
    }
    return status;
}

/* A region gets the least access that serves it. */
static const unsigned access_flags[] = {
    [BJ_ACCESS_LOCAL] = IBV_ACCESS_LOCAL_WRITE,
    [BJ_ACCESS_REMOTE_READ] = IBV_ACCESS_REMOTE_READ,
    [BJ_ACCESS_REMOTE_WRITE] = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE, /* verbs refuses the second alone */
};

static int register_region(struct bj_rail *rail, void *address, size_t bytes, enum bj_access access,
                           struct bj_registration *registration, struct bj_error *error)
{
    struct ibv_mr **pinned = &((struct rdmacm_registration *)registration)->pinned;
    int status =
        bj_device_register(&((struct rdmacm_rail *)rail)->device, address, bytes, access_flags[access], pinned, error);
    if (status == 0) {
        registration->key = (*pinned)->rkey;
    }
    return status;
}

static void deregister_region(struct bj_rail *rail, struct bj_registration *registration)
{
    (void)rail;
    ibv_dereg_mr(((struct rdmacm_registration *)registration)->pinned);
}

static const char *name_gid_type(uint32_t type)
{
    switch (type) {
    case IBV_GID_TYPE_ROCE_V1:
        return "RoCE v1";
    case IBV_GID_TYPE_ROCE_V2:
        return "RoCE v2";
    default:
        return "InfiniBand";
    }
}

/* The kernel chooses the port and the GID for each connection, and nothing here remembers them. */
static void describe_lane(const struct bj_lane *base, char text[BJ_TEXT_BYTES])
{
    const struct rdmacm_lane *lane = (const struct rdmacm_lane *)base;
    struct rdma_cm_id *id = lane->id;
    struct ibv_qp_attr path = {0};
    struct ibv_gid_entry gid;
    char gid_text[INET6_ADDRSTRLEN + 64] = "";
    if (ibv_query_qp(id->qp, &path, IBV_QP_AV, &(struct ibv_qp_init_attr){0}) == 0 &&
        ibv_query_gid_ex(id->verbs, id->port_num, path.ah_attr.grh.sgid_index, &gid, 0) == 0) {
        char value[INET6_ADDRSTRLEN];
        snprintf(gid_text, sizeof gid_text, " with GID %u (%s, %s)", gid.gid_index, name_gid_type(gid.gid_type),
                 inet_ntop(AF_INET6, gid.gid.raw, value, sizeof value));
    }
    snprintf(text, BJ_TEXT_BYTES, "port %d of %s%s to %s", id->port_num, lane->owner->device.name, gid_text,
             lane->peer_address.text);
}

const struct bj_provider bj_rdmacm_provider = {
    .name = "rdmacm",
    .rail_bytes = sizeof(struct rdmacm_rail),
    .registration_bytes = sizeof(struct rdmacm_registration),
    .open = open_rail,
    .close = close_rail,
    .listen = bj_rdmacm_listen,
    .connect = bj_rdmacm_connect,
    .poll_control = bj_rdmacm_poll_control,
    .poll_lane = bj_rdmacm_poll_lane,
    .arm_lane = bj_rdmacm_arm_lane,
    .register_region = register_region,
    .deregister_region = deregister_region,
    .send = bj_rdmacm_send,
    .notify = bj_rdmacm_notify,
    .post = bj_rdmacm_post,
    .describe_lane = describe_lane,
    .close_lane = bj_rdmacm_close_lane,
};
