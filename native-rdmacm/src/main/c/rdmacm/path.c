/* The port and the GID of a lane. The kernel chooses them for each connection, and nothing here remembers them. */
#include "lane.h"

#include <arpa/inet.h>
#include <stdio.h>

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

void bj_rdmacm_describe_lane(const struct bj_lane *base, char text[BJ_TEXT_BYTES])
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
