/* The host's side of the handshake: it opens the control socket, greets the server, and accepts its endpoint. */
#ifndef BJ_OFI_CONNECT_H
#define BJ_OFI_CONNECT_H

#include "provider.h"

/* As in struct bj_provider. */
int bj_ofi_connect(struct bj_rail *base, const struct bj_dial *dial, struct bj_lane **lane, struct bj_error *error);

#endif
