/* The server's side of the handshake. Nothing here blocks. */
#ifndef BJ_LOCAL_LISTEN_H
#define BJ_LOCAL_LISTEN_H

#include "lane.h"
#include "rail.h"

/* As in struct bj_provider. */
int bj_local_listen(struct bj_rail *base, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error);

/* Accepts or refuses the connections that wait. */
void bj_local_poll_listener(struct local_rail *rail);

/* Answers a lane in its handshake whose socket is ready. That may hand it to the common code, or free it. */
void bj_local_on_hello(struct bj_local_lane *lane);

#endif
