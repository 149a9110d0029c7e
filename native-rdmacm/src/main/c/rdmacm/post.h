/*
 * Posts work. A message that meets no receive would stall every transfer behind it, so each side counts what it sends
 * against the receives that its peer has reposted. The peer reports those with an RDMA write, which needs no receive.
 */
#ifndef BJ_RDMACM_POST_H
#define BJ_RDMACM_POST_H

#include "lane.h"

/* Reposts the receives that earlier polls delivered, and credits them to the peer once they make a batch. */
void bj_rdmacm_replenish(struct rdmacm_lane *lane);
bool bj_rdmacm_owes_credits(const struct rdmacm_lane *lane);
void bj_rdmacm_post_probe(struct rdmacm_lane *lane);

/* As in struct bj_provider. */
int bj_rdmacm_send(struct bj_lane *base, const void *message, uint32_t bytes);
int bj_rdmacm_notify(struct bj_lane *base, uint32_t immediate);
int bj_rdmacm_post(struct bj_lane *base, enum bj_direction direction, const struct bj_registration *local,
                   uint64_t remote_key, const struct bj_transfer *transfers, int count);

#endif
