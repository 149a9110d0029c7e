/* The connecting side of connection set-up: resolve the address, then the route, then connect. */
#ifndef BJ_RDMACM_CONNECT_H
#define BJ_RDMACM_CONNECT_H

#include "provider.h"

/* As in struct bj_provider. */
int bj_rdmacm_connect(struct bj_rail *base, const struct bj_dial *dial, struct bj_lane **lane, struct bj_error *error);

#endif
