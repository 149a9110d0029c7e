#include "lane.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* A forked child must not keep its parent's control sockets open, or the parent's death would go unnoticed. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ofi_lanes lanes;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void close_in_child(void)
{
    for (struct ofi_lane *lane = LIST_FIRST(&lanes); lane != NULL; lane = LIST_NEXT(lane, process_link)) {
        close(lane->control_fd);
    }
    LIST_INIT(&lanes);
    release_lock();
}

static void install_handlers(void)
{
    pthread_atfork(take_lock, release_lock, close_in_child);
}

static void keep_from_children(struct ofi_lane *lane)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    take_lock();
    LIST_INSERT_HEAD(&lanes, lane, process_link);
    release_lock();
}

static void close_control_socket(struct ofi_lane *lane)
{
    take_lock();
    LIST_REMOVE(lane, process_link);
    close(lane->control_fd);
    release_lock();
}

struct ofi_lane *bj_ofi_create_lane(struct ofi_rail *rail, int control_fd, const union bj_address *peer)
{
    struct ofi_lane *lane = calloc(1, sizeof *lane);
    if (lane == NULL) {
        close(control_fd);
        return NULL;
    }
    lane->owner = rail;
    lane->peer_address = bj_address_format(peer);
    lane->control_fd = control_fd;
    lane->control_source.lane = lane->queue_source.lane = lane;
    lane->epoll_fd = -1;
    lane->events_fd = -1;
    lane->completions_fd = -1;
    keep_from_children(lane);
    return lane;
}

static size_t memory_bytes(const struct ofi_lane *lane)
{
    return sizeof *lane->memory + lane->buffer_count * sizeof *lane->memory->buffers;
}

static int pin_memory(struct ofi_lane *lane, struct bj_error *error)
{
    struct ofi_memory *memory = lane->memory = bj_map_lane_buffers(memory_bytes(lane), error);
    if (memory == NULL) {
        return -ENOMEM;
    }
    int status = bj_ofi_pin(lane->owner, lane->domain, memory, memory_bytes(lane), FI_SEND | FI_RECV | FI_WRITE,
                            &lane->memory_region, error);
    if (status < 0) {
        return status;
    }
    return bj_ofi_pin(lane->owner, lane->domain, &memory->mailbox, sizeof memory->mailbox, FI_REMOTE_WRITE,
                      &lane->mailbox_region, error);
}

int bj_ofi_prepare_lane(struct ofi_lane *lane, struct bj_error *error)
{
    bool shielded = lane->base.read_only && !lane->base.accepted && lane->owner->read_only_domain != NULL;
    lane->domain = shielded ? lane->owner->read_only_domain : lane->owner->domain;
    lane->buffer_count = lane->base.read_only ? BJ_READ_ONLY_MESSAGES : RECEIVE_DEPTH;
    int status = fi_eq_open(lane->owner->fabric, &(struct fi_eq_attr){.wait_obj = FI_WAIT_FD}, &lane->events, NULL);
    if (status == 0) {
        status = fi_control(&lane->events->fid, FI_GETWAIT, &lane->events_fd);
    }
    return status == 0 ? pin_memory(lane, error) : bj_ofi_fail(error, status, "open an event queue");
}

static int fit_to_provider(struct ofi_lane *lane, const struct fi_info *info, struct bj_error *error)
{
    lane->depth = MIN(info->tx_attr->size, QUEUE_DEPTH);
    lane->max_operation_bytes = MIN(info->ep_attr->max_msg_size, BJ_TRANSFER_BYTES);
    bool holds_a_transfer =
        lane->depth > NOTICE_ROOM && (lane->depth - NOTICE_ROOM) * lane->max_operation_bytes >= BJ_TRANSFER_BYTES;
    if (!holds_a_transfer || info->rx_attr->size < RECEIVE_DEPTH) {
        return bj_fail(error, ENOTSUP, "the queues of %s are too small: %zu sends of at most %zu bytes, %zu receives",
                       info->domain_attr->name, info->tx_attr->size, info->ep_attr->max_msg_size, info->rx_attr->size);
    }
    return 0;
}

/* Returns libfabric's status. */
static int open_completions(struct ofi_lane *lane, const struct fi_info *info)
{
    /* Room for every operation, since a failure completes the unsignalled ones too. */
    struct fi_cq_attr wanted = {
        .size = info->tx_attr->size + info->rx_attr->size, .format = FI_CQ_FORMAT_DATA, .wait_obj = FI_WAIT_FD};
    int status = fi_cq_open(lane->domain, &wanted, &lane->completions, NULL);
    return status == 0 ? fi_control(&lane->completions->fid, FI_GETWAIT, &lane->completions_fd) : status;
}

ssize_t bj_ofi_post_receive(struct ofi_lane *lane, void *buffer)
{
    return fi_recv(lane->endpoint, buffer, BJ_MESSAGE_BYTES, fi_mr_desc(lane->memory_region.handle), 0, buffer);
}

/* Returns libfabric's status. */
static int enable(struct ofi_lane *lane)
{
    int status = fi_ep_bind(lane->endpoint, &lane->events->fid, 0);
    if (status == 0) {
        status = fi_ep_bind(lane->endpoint, &lane->completions->fid, FI_TRANSMIT | FI_SELECTIVE_COMPLETION);
    }
    if (status == 0) {
        status = fi_ep_bind(lane->endpoint, &lane->completions->fid, FI_RECV);
    }
    if (status == 0) {
        status = fi_enable(lane->endpoint);
    }
    for (uint32_t i = 0; status == 0 && i < lane->buffer_count; i++) {
        status = (int)bj_ofi_post_receive(lane, lane->memory->buffers[i].receive);
    }
    return status;
}

int bj_ofi_open_endpoint(struct ofi_lane *lane, struct fi_info *info, struct bj_error *error)
{
    int status = fit_to_provider(lane, info, error);
    if (status < 0) {
        return status;
    }
    status = open_completions(lane, info);
    if (status != 0) {
        return bj_ofi_fail(error, status, "open a completion queue");
    }
    struct fid_ep *endpoint = NULL;
    status = fi_endpoint(lane->domain, info, &endpoint, NULL);
    if (status == 0) {
        lane->endpoint = endpoint;
        status = enable(lane);
    }
    return status == 0 ? 0 : bj_ofi_fail(error, status, "open an endpoint");
}

int bj_ofi_join_epoll(struct ofi_lane *lane, int fd, struct bj_error *error)
{
    bool added =
        bj_epoll_add(lane->epoll_fd, fd, EPOLLIN, fd == lane->control_fd ? &lane->control_source : &lane->queue_source);
    return added ? 0 : bj_fail(error, errno, "cannot wait for a lane: %m");
}

/* Closing a descriptor would not take it out of the set while a forked child has a copy. */
void bj_ofi_leave_epoll(struct ofi_lane *lane, int fd)
{
    if (lane->epoll_fd >= 0 && fd >= 0) {
        epoll_ctl(lane->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
    }
}

void bj_ofi_close_endpoint(struct ofi_lane *lane)
{
    bj_ofi_leave_epoll(lane, lane->completions_fd);
    lane->completions_fd = -1;
    if (lane->endpoint != NULL) {
        /* Children inherit libfabric's sockets, so closing ours alone would tell the peer nothing. */
        if (lane->open) {
            fi_shutdown(lane->endpoint, 0);
        }
        fi_close(&lane->endpoint->fid);
        lane->endpoint = NULL;
    }
    if (lane->completions != NULL) {
        fi_close(&lane->completions->fid);
        lane->completions = NULL;
    }
}

void bj_ofi_free_lane(struct ofi_lane *lane)
{
    bj_ofi_leave_epoll(lane, lane->control_fd);
    bj_ofi_leave_epoll(lane, lane->events_fd);
    close_control_socket(lane);
    bj_ofi_close_endpoint(lane);
    if (lane->events != NULL) {
        fi_close(&lane->events->fid);
    }
    bj_ofi_unpin(&lane->mailbox_region);
    bj_ofi_unpin(&lane->memory_region);
    if (lane->memory != NULL) {
        munmap(lane->memory, memory_bytes(lane));
    }
    free(lane);
}
