#include "connect.h"

#include "endpoint.h"
#include "lane.h"
#include "link_state.h"
#include "progress.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

/* Reasons in an InfiniBand REJ. */
#define REJECTED_NO_LISTENER 8
#define REJECTED_BY_LISTENER 28

#define ROUTE_TIMEOUT_MS 2000

/* With its queues, on a NIC that pins those. */
#define READ_ONLY_LANE_BYTES (64 << 10)

struct attempt {
    struct rdmacm_rail *rail;
    struct rdma_cm_id *id;
    int64_t deadline_ns;
    bool read_only;
    struct cm_event event; /* the latest on `id` */
    struct bj_error *error;
};

static int left_ms(const struct attempt *attempt)
{
    int64_t left = (attempt->deadline_ns - bj_now_ns()) / BJ_NS_PER_MS + 1;
    return (int)MAX(1, MIN(left, INT_MAX));
}

static int explain_rejection(struct cm_event *event, struct bj_error *error)
{
    if (event->status == REJECTED_NO_LISTENER) {
        return bj_fail(error, ECONNREFUSED, "nobody listens there");
    }
    if (event->status != REJECTED_BY_LISTENER || event->private_data[0] == '\0') {
        return bj_fail(error, ECONNREFUSED, "the connection was rejected, with reason %d", event->status);
    }
    return bj_fail(error, ECONNABORTED, "the server refused: %s", bj_make_printable(event->private_data));
}

static int explain_errno(int code, const char *step, struct bj_error *error)
{
    switch (code) {
    case ENODEV:
    case ENETUNREACH:
    case EADDRNOTAVAIL:
        return bj_fail(error, ENETUNREACH, "no RDMA device here has a route to that address");
    case ETIMEDOUT:
    case EHOSTUNREACH:
        return bj_fail(error, ETIMEDOUT, "no answer while %s", step);
    default:
        return bj_fail(error, code, "%s, while %s", strerror(code), step);
    }
}

/* The channel is shared, so this also serves the rail's other lanes. Returns false at the deadline. */
static bool await_event(struct attempt *attempt)
{
    struct pollfd channel = {.fd = attempt->rail->events->fd, .events = POLLIN};
    do {
        poll(&channel, 1, left_ms(attempt));
        while (bj_rdmacm_take_event(attempt->rail, &attempt->event)) {
            if (attempt->event.id == attempt->id) {
                return true;
            }
            bj_rdmacm_on_event(attempt->rail, &attempt->event);
        }
    } while (bj_now_ns() < attempt->deadline_ns);
    return false;
}

/* `started` is what the librdmacm call that began the step returned. */
static int finish_step(struct attempt *attempt, int started, enum rdma_cm_event_type success, const char *step)
{
    if (started != 0) {
        return explain_errno(errno, step, attempt->error);
    }
    if (!await_event(attempt)) {
        return explain_errno(ETIMEDOUT, step, attempt->error);
    }
    struct cm_event *event = &attempt->event;
    if (event->type == success) {
        return 0;
    }
    if (event->type == RDMA_CM_EVENT_REJECTED) {
        return explain_rejection(event, attempt->error);
    }
    if (event->status < -1) { /* librdmacm's own failures are a bare -1 */
        return explain_errno(-event->status, step, attempt->error);
    }
    return bj_fail(attempt->error, ECONNREFUSED, "%s while %s", rdma_event_str(event->type), step);
}

/* On InfiniBand this asks the subnet's administrator, which drops or refuses queries when all ranks start at once. */
static int resolve_route(struct attempt *attempt)
{
    int started = rdma_resolve_route(attempt->id, MIN(left_ms(attempt), ROUTE_TIMEOUT_MS));
    int status = finish_step(attempt, started, RDMA_CM_EVENT_ROUTE_RESOLVED, "resolving the route");
    bool worth_retrying = started == 0 && attempt->event.type == RDMA_CM_EVENT_ROUTE_ERROR;
    return status < 0 && worth_retrying ? -ETIMEDOUT : status;
}

static int resolve(struct attempt *attempt, union bj_address *address)
{
    struct rdma_cm_id *id = attempt->id;
    int status = finish_step(attempt, rdma_resolve_addr(id, NULL, &address->any, left_ms(attempt)),
                             RDMA_CM_EVENT_ADDR_RESOLVED, "resolving the address");
    if (status == -ENETUNREACH && bj_link_check_subnet(address, attempt->error) < 0) {
        return -ENETDOWN;
    }
    if (status == 0) {
        status = bj_device_choose(&attempt->rail->device, id, &attempt->rail->base, attempt->error);
    }
    if (status == 0) {
        status = resolve_route(attempt);
    }
    return status;
}

/* The connection manager allows writes on every queue pair. The server has no key yet. */
static int forbid_writes(struct attempt *attempt)
{
    struct ibv_qp_attr change = {.qp_access_flags = IBV_ACCESS_REMOTE_READ};
    int code = ibv_modify_qp(attempt->id->qp, &change, IBV_QP_ACCESS_FLAGS);
    return code == 0 ? 0 : bj_device_fail(&attempt->rail->device, code, "make a queue pair read-only", attempt->error);
}

/* This side serves as many reads at once as its device can, and issues none. */
static int establish(struct attempt *attempt, struct rdmacm_lane *lane)
{
    struct greeting greeting = bj_rdmacm_greeting(lane);
    struct rdma_conn_param request = {
        .private_data = &greeting,
        .private_data_len = sizeof greeting,
        .responder_resources = MIN(attempt->rail->device.limits.max_qp_rd_atom, RDMA_MAX_RESP_RES),
        .retry_count = RETRY_COUNT,
        .rnr_retry_count = RNR_RETRY_WITHOUT_LIMIT,
    };
    int status = finish_step(attempt, rdma_connect(attempt->id, &request), RDMA_CM_EVENT_ESTABLISHED,
                             "waiting for the server to accept");
    if (status == 0) {
        bj_rdmacm_on_greeting(lane, &attempt->event.parameters);
        bj_rdmacm_on_established(lane);
    }
    return status == 0 && attempt->read_only ? forbid_writes(attempt) : status;
}

static int open_lane(struct attempt *attempt, union bj_address *address, struct bj_lane **opened)
{
    struct rdmacm_lane *lane = NULL;
    int status = resolve(attempt, address);
    if (status == 0) {
        status = bj_rdmacm_create_lane(attempt->rail, attempt->id, attempt->read_only, &lane, attempt->error);
    }
    if (status < 0) {
        rdma_destroy_id(attempt->id);
        return status;
    }
    status = establish(attempt, lane);
    if (status < 0) {
        bj_rdmacm_close_lane(&lane->base);
        return status;
    }
    *opened = &lane->base;
    return 0;
}

/* The program's buffers need the rest. */
static int check_locked_memory(const struct bj_transport *transport, struct bj_error *error)
{
    rlim_t bytes = READ_ONLY_LANE_BYTES;
    for (struct bj_lane *lane = TAILQ_FIRST(&transport->lanes); lane != NULL; lane = TAILQ_NEXT(lane, link)) {
        bytes += lane->read_only ? READ_ONLY_LANE_BYTES : 0;
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && bytes > limit.rlim_cur / 4) {
        return bj_fail(
            error, ENOMEM,
            "such lanes would take over a quarter of the locked-memory limit of %llu KiB; raise it with ulimit -l",
            (unsigned long long)limit.rlim_cur / 1024);
    }
    return 0;
}

int bj_rdmacm_connect(struct bj_rail *base, const struct bj_dial *dial, struct bj_lane **lane, struct bj_error *error)
{
    union bj_address address;
    int status = bj_rdmacm_parse(dial->endpoint, &address, error);
    if (status < 0) {
        return status;
    }
    if (bj_address_port(&address) == 0) {
        return bj_fail(error, EINVAL, "the port is missing; give HOST:PORT or [IPV6]:PORT");
    }
    status = bj_link_check_route(&address, error);
    if (status == 0 && dial->read_only) {
        status = check_locked_memory(base->transport, error);
    }
    if (status < 0) {
        return status;
    }
    struct attempt attempt = {.rail = (struct rdmacm_rail *)base,
                              .deadline_ns = dial->deadline_ns,
                              .read_only = dial->read_only,
                              .error = error};
    if (rdma_create_id(attempt.rail->events, &attempt.id, NULL, RDMA_PS_TCP) != 0) {
        return bj_fail(error, errno, "%m");
    }
    return open_lane(&attempt, &address, lane);
}
