/* The host's side of the handshake. */
#ifndef BJ_LOCAL_CONNECT_H
#define BJ_LOCAL_CONNECT_H

#include "provider.h"

/* As in struct bj_provider. */
int bj_local_connect(struct bj_rail *rail, const struct bj_dial *dial, struct bj_lane **connected,
                     struct bj_error *error);

#endif
