/* The listening side of connection set-up. Nothing here waits for the peer. */
#ifndef BJ_RDMACM_LISTEN_H
#define BJ_RDMACM_LISTEN_H

#include "rail.h"

/* As in struct bj_provider. */
int bj_rdmacm_listen(struct bj_rail *rail, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error);

/* Accepts the peer, or rejects it with the reason and destroys `id`. */
void bj_rdmacm_on_request(struct rdmacm_rail *rail, struct rdma_cm_id *id, const struct rdma_conn_param *request);

#endif
