/* Which route a request asks for, and the host's own part in it. */
#ifndef BJ_ROUTE_H
#define BJ_ROUTE_H

#include "offload/buffer.h"
#include "offload/call.h"
#include "offload/group.h"

/* Up to this size the staged route wins, as it sends one message for each pair of nodes. A power of two. */
#define BJ_SMALL_BLOCK_BYTES (8 << 10)

void bj_route_start(enum bj_route wanted);

/*
 * Fills `route` for a call whose buffers are ready. Returns why the call does not suit the direct route, in words that
 * follow a number of calls, or NULL. The first time that a group could take it, this opens data lanes.
 */
const char *bj_route_choose(const struct bj_call *call, struct bj_group *group, const struct bj_buffer *send,
                            const struct bj_buffer *receive, struct bj_wire_route *route);

/* Only once both buffers are pinned, which shows that they are the host's memory. */
void bj_route_copy_own_block(int member, const struct bj_buffer *send, const struct bj_buffer *receive);

#endif
