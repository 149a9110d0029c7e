#include "listen.h"

#include "endpoint.h"
#include "lane.h"
#include "link_state.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define BACKLOG 1024
#define REJECTION_BYTES 148 /* the private data of an InfiniBand REJ */

static int bind_to_device(struct rdmacm_rail *rail, struct rdma_cm_id *id, union bj_address *address,
                          struct bj_error *error)
{
    if (rdma_bind_addr(id, &address->any) != 0) {
        if (errno == EADDRINUSE) {
            return bj_fail(error, EADDRINUSE, "port %u is already in use; choose another", bj_address_port(address));
        }
        if (errno == ENODEV || errno == EADDRNOTAVAIL) {
            return bj_fail(error, EADDRNOTAVAIL,
                           "no RDMA device here has that address; leave the host out to find one");
        }
        return bj_fail(error, errno, "%m");
    }
    int status = bj_device_choose(&rail->device, id, &rail->base, error);
    if (status == 0 && rail->listener_count == LISTENERS) {
        return bj_fail(error, ENOSPC, "a server listens at no more than %d addresses of %s", LISTENERS,
                       rail->device.name);
    }
    return status;
}

static int start_listening(struct rdmacm_rail *rail, union bj_address *address, struct bj_error *error)
{
    struct rdma_cm_id *id = NULL;
    if (rdma_create_id(rail->events, &id, NULL, RDMA_PS_TCP) != 0) {
        return bj_fail(error, errno, "%m");
    }
    int status = bind_to_device(rail, id, address, error);
    if (status == 0 && rdma_listen(id, BACKLOG) != 0) {
        status = bj_fail(error, errno, "%m");
    }
    if (status < 0) {
        rdma_destroy_id(id);
        return status;
    }
    rail->listeners[rail->listener_count++] = id;
    bj_address_set_port(address, ntohs(rdma_get_src_port(id)));
    return 0;
}

int bj_rdmacm_listen(struct bj_rail *rail, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error)
{
    union bj_address address;
    struct bj_error cause;
    int status = bj_rdmacm_parse(endpoint, &address, &cause);
    if (status < 0) {
        return bj_fail(error, -status, "cannot listen at rdmacm://%.128s: %s", endpoint, cause.text);
    }
    status = bj_link_check_route(&address, &cause);
    if (status == 0) {
        status = start_listening((struct rdmacm_rail *)rail, &address, &cause);
    }
    if (status < 0) {
        return bj_fail(error, -status, "cannot listen at rdmacm://%s: %s", bj_address_format(&address).text,
                       cause.text);
    }
    snprintf(bound, BJ_TEXT_BYTES, "%s", bj_address_format(&address).text);
    return 0;
}

/* The request gives its read depths from this side's point of view. This side serves no reads. */
static int accept_lane(struct rdmacm_lane *lane, const struct rdma_conn_param *request)
{
    bj_rdmacm_on_greeting(lane, request);
    lane->read_depth = MIN(request->initiator_depth, lane->owner->device.limits.max_qp_init_rd_atom);
    struct greeting greeting = bj_rdmacm_greeting(lane);
    struct rdma_conn_param reply = {
        .private_data = &greeting,
        .private_data_len = lane->peer.magic != 0 ? sizeof greeting : 0,
        .initiator_depth = lane->read_depth,
        .rnr_retry_count = RNR_RETRY_WITHOUT_LIMIT,
    };
    return rdma_accept(lane->id, &reply);
}

static void reject(struct rdma_cm_id *id, const struct bj_error *reason)
{
    rdma_reject(id, reason->text, (uint8_t)strnlen(reason->text, REJECTION_BYTES));
}

void bj_rdmacm_on_request(struct rdmacm_rail *rail, struct rdma_cm_id *id, const struct rdma_conn_param *request)
{
    struct bj_error reason;
    struct rdmacm_lane *lane = NULL;
    if (bj_handshake_check_room(&rail->base, &reason) < 0 ||
        bj_device_choose(&rail->device, id, &rail->base, &reason) < 0 ||
        bj_rdmacm_create_lane(rail, id, bj_rdmacm_asks_for_read_only(request), &lane, &reason) < 0) {
        reject(id, &reason);
        rdma_destroy_id(id);
        return;
    }
    lane->state = LANE_ACCEPTING;
    bj_handshake_begin(&rail->base, &lane->base);
    if (accept_lane(lane, request) != 0) {
        bj_device_fail(&rail->device, errno, "accept a connection", &reason);
        reject(id, &reason);
        bj_handshake_drop(&lane->base);
    }
}
