#include "lane.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define GREETING_MAGIC UINT64_C(0x3179616a65756c62)  /* "bluejay1" */
#define READ_ONLY_MAGIC UINT64_C(0x5279616a65756c62) /* "bluejayR" */
#define WANTED_INLINE_BYTES 128
/* 0.64 ms, where the connection manager's choice is 655 ms. It paces an unmetered peer's sends to this side. */
#define RNR_TIMER 12
/* The device then gives up after 3.8 s. Each try takes the unit, doubled as often as the ACK time-out says. */
#define LONGEST_ACK_TIMEOUT 17
#define ACK_TIMEOUT_UNIT_NS INT64_C(4096)

static uint64_t magic_of(const struct rdmacm_lane *lane)
{
    return lane->base.read_only ? READ_ONLY_MAGIC : GREETING_MAGIC;
}

static size_t memory_bytes(const struct rdmacm_lane *lane)
{
    return sizeof *lane->memory + lane->buffer_count * sizeof *lane->memory->buffers;
}

static int mtu_bytes(enum ibv_mtu mtu)
{
    return 256 << (mtu - IBV_MTU_256);
}

static int fit_to_device(struct rdmacm_lane *lane, struct bj_error *error)
{
    const struct bj_device *device = &lane->owner->device;
    struct ibv_port_attr port = {0};
    int status = bj_device_query_port(device, lane->id, &port, error);
    if (status < 0) {
        return status;
    }
    /* On RoCE the host alone chooses the path's MTU. Greetings would pass, and the first full packet be dropped. */
    const struct ibv_sa_path_rec *path = lane->id->route.num_paths > 0 ? lane->id->route.path_rec : NULL;
    if (path != NULL && path->mtu > port.active_mtu && path->mtu <= IBV_MTU_4096) {
        return bj_fail(error, EMSGSIZE, "the host's RDMA MTU is %d, but that of %s is %d; give both interfaces one MTU",
                       mtu_bytes(path->mtu), device->name, mtu_bytes(port.active_mtu));
    }
    lane->max_work_bytes = MIN(port.max_msg_sz, BJ_TRANSFER_BYTES);
    int least_depth = CONTROL_DEPTH + (int)howmany(BJ_TRANSFER_BYTES, lane->max_work_bytes);
    int wanted_depth = MIN(SEND_QUEUE_DEPTH, lane->base.read_only ? MAX(READ_ONLY_QUEUE_DEPTH, least_depth) : INT_MAX);
    int send_depth = MIN(wanted_depth, MIN(device->limits.max_qp_wr, device->limits.max_cqe - RECEIVE_DEPTH));
    lane->transfer_depth = MAX(send_depth - CONTROL_DEPTH, 0);
    if (send_depth < least_depth) {
        return bj_fail(error, ENOTSUP, "the queues of %s are too small: %d entries of at most %u bytes", device->name,
                       send_depth, port.max_msg_sz);
    }
    return 0;
}

static int pin_memory(struct rdmacm_lane *lane, struct bj_error *error)
{
    lane->memory = bj_map_lane_buffers(memory_bytes(lane), error);
    if (lane->memory == NULL) {
        return -ENOMEM;
    }
    struct bj_device *device = &lane->owner->device;
    int status = bj_device_register(device, lane->memory, memory_bytes(lane), IBV_ACCESS_LOCAL_WRITE,
                                    &lane->memory_region, error);
    if (status < 0) {
        return status;
    }
    return bj_device_register(device, (void *)&lane->memory->credits_in, sizeof lane->memory->credits_in,
                              IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE, &lane->credit_region, error);
}

static int create_queues(struct rdmacm_lane *lane, struct bj_error *error)
{
    struct bj_device *device = &lane->owner->device;
    uint32_t send_depth = CONTROL_DEPTH + lane->transfer_depth;
    /* Room for every work request, since a failure completes the unsignalled ones too. */
    lane->completions =
        ibv_create_cq(device->context, (int)(send_depth + lane->buffer_count), lane, device->completions, 0);
    if (lane->completions == NULL) {
        return bj_device_fail(device, errno, "create a completion queue", error);
    }
    /* Verbs has no query for the inline size: a device refuses too much, and reports what it gave. */
    for (uint32_t inline_bytes = WANTED_INLINE_BYTES;; inline_bytes /= 2) {
        struct ibv_qp_init_attr wanted = {
            .send_cq = lane->completions,
            .recv_cq = lane->completions,
            .cap = {.max_send_wr = send_depth,
                    .max_recv_wr = lane->buffer_count,
                    .max_send_sge = 1,
                    .max_recv_sge = 1,
                    .max_inline_data = inline_bytes},
            .qp_type = IBV_QPT_RC,
        };
        if (rdma_create_qp(lane->id, device->domain, &wanted) == 0) {
            lane->inline_bytes = wanted.cap.max_inline_data;
            return 0;
        }
        if (errno != EINVAL || inline_bytes == 0) {
            return bj_device_fail(device, errno, "create a queue pair", error);
        }
    }
}

/* The value of RDMA_OPTION_ID_ACK_TIMEOUT with which the device gives up within the peer time-out. */
static uint8_t choose_ack_timeout(const struct rdmacm_rail *rail)
{
    uint8_t exponent = LONGEST_ACK_TIMEOUT;
    /* 0 would mean for ever. */
    while (exponent > 1 &&
           (RETRY_COUNT + 1) * (ACK_TIMEOUT_UNIT_NS << exponent) > rail->base.transport->peer_timeout_ns) {
        exponent--;
    }
    return exponent;
}

int bj_rdmacm_post_receives(struct rdmacm_lane *lane, uint32_t first, uint32_t count)
{
    struct ibv_sge buffers[RECEIVE_DEPTH];
    struct ibv_recv_wr chain[RECEIVE_DEPTH];
    for (uint32_t i = 0; i < count; i++) {
        buffers[i] =
            own_memory(lane, lane->memory->buffers[(first + i) % lane->buffer_count].receive, BJ_MESSAGE_BYTES);
        chain[i] = (struct ibv_recv_wr){
            .wr_id = WORK_RECEIVE, .next = i + 1 < count ? &chain[i + 1] : NULL, .sg_list = &buffers[i], .num_sge = 1};
    }
    struct ibv_recv_wr *refused = NULL;
    return count == 0 ? 0 : ibv_post_recv(lane->id->qp, chain, &refused);
}

static int acquire(struct rdmacm_lane *lane, struct bj_error *error)
{
    int status = fit_to_device(lane, error);
    if (status == 0) {
        status = pin_memory(lane, error);
    }
    if (status == 0) {
        status = create_queues(lane, error);
    }
    if (status < 0) {
        return status;
    }
    bj_async_subscribe(&lane->async, lane->id->qp, lane->id->port_num, lane->owner->wake_fd);
    /* Kernels before 5.1 lack the option, and take the time-out from the route. */
    uint8_t ack_timeout = choose_ack_timeout(lane->owner);
    rdma_set_option(lane->id, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &ack_timeout, sizeof ack_timeout);
    int code = bj_rdmacm_post_receives(lane, 0, lane->buffer_count);
    return code == 0 ? 0 : bj_device_fail(&lane->owner->device, code, "post receives", error);
}

/* Frees all but the id. */
static void release(struct rdmacm_lane *lane)
{
    bj_async_unsubscribe(&lane->async);
    if (lane->id->qp != NULL) {
        rdma_destroy_qp(lane->id);
    }
    if (lane->completions != NULL) {
        ibv_destroy_cq(lane->completions);
    }
    if (lane->credit_region != NULL) {
        ibv_dereg_mr(lane->credit_region);
    }
    if (lane->memory_region != NULL) {
        ibv_dereg_mr(lane->memory_region);
    }
    if (lane->memory != NULL) {
        munmap(lane->memory, memory_bytes(lane));
    }
    free(lane);
}

int bj_rdmacm_create_lane(struct rdmacm_rail *rail, struct rdma_cm_id *id, bool read_only, struct rdmacm_lane **created,
                          struct bj_error *error)
{
    struct rdmacm_lane *lane = calloc(1, sizeof *lane);
    if (lane == NULL) {
        return bj_fail(error, ENOMEM, "cannot create a lane: out of memory");
    }
    lane->owner = rail;
    lane->id = id;
    lane->base.read_only = read_only;
    lane->buffer_count = read_only ? BJ_READ_ONLY_MESSAGES : RECEIVE_DEPTH;
    union bj_address peer = bj_address_copy(rdma_get_peer_addr(id));
    lane->peer_address = bj_address_format(&peer);
    lane->base.crosses_network = bj_address_hosts_differ(peer, bj_address_copy(rdma_get_local_addr(id)));
    /* An event that is still queued, such as a port that went down and came back, is not about this lane. */
    bj_async_poll(rail->device.context);
    int status = acquire(lane, error);
    if (status < 0) {
        release(lane);
        return status;
    }
    id->context = lane;
    *created = lane;
    return 0;
}

struct greeting bj_rdmacm_greeting(const struct rdmacm_lane *lane)
{
    return (struct greeting){
        .magic = htole64(magic_of(lane)),
        .credit_address = htole64((uintptr_t)&lane->memory->credits_in),
        .credit_key = htole32(lane->credit_region->rkey),
        .receive_depth = htole32(lane->buffer_count),
    };
}

/* The connection manager pads private data with zeros, so only the magic number tells whether the peer sent any. */
static struct greeting greeting_in(const struct rdma_conn_param *parameters)
{
    struct greeting greeting = {0};
    memcpy(&greeting, parameters->private_data, MIN(parameters->private_data_len, sizeof greeting));
    return greeting;
}

bool bj_rdmacm_asks_for_read_only(const struct rdma_conn_param *request)
{
    return le64toh(greeting_in(request).magic) == READ_ONLY_MAGIC;
}

void bj_rdmacm_on_greeting(struct rdmacm_lane *lane, const struct rdma_conn_param *parameters)
{
    struct greeting greeting = greeting_in(parameters);
    if (le64toh(greeting.magic) == magic_of(lane)) {
        lane->peer = (struct greeting){
            .magic = magic_of(lane),
            .credit_address = le64toh(greeting.credit_address),
            .credit_key = le32toh(greeting.credit_key),
            .receive_depth = MIN(le32toh(greeting.receive_depth), UINT8_MAX),
        };
    }
}

void bj_rdmacm_on_established(struct rdmacm_lane *lane)
{
    lane->state = LANE_OPEN;
    /* librdmacm has no option for this timer. A device that refuses the change only retries more slowly. */
    struct ibv_qp_attr change = {.min_rnr_timer = RNR_TIMER};
    ibv_modify_qp(lane->id->qp, &change, IBV_QP_MIN_RNR_TIMER);
}

void bj_rdmacm_shut(struct rdmacm_lane *lane)
{
    if (lane->state == LANE_OPEN) {
        lane->state = LANE_SHUT;
        rdma_disconnect(lane->id);
    }
}

void bj_rdmacm_close_lane(struct bj_lane *base)
{
    struct rdmacm_lane *lane = (struct rdmacm_lane *)base;
    struct rdma_cm_id *id = lane->id;
    bj_rdmacm_shut(lane);
    release(lane);
    rdma_destroy_id(id);
}
