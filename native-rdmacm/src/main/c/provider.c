/* Bounds what peers can make a listening transport hold. */
#include "provider.h"

#include <errno.h>
#include <sys/param.h>

/* Time for RDMA's connection manager to repeat a lost packet twice. A host that is dropped connects again. */
#define LONGEST_HANDSHAKE_NS (10 * BJ_NS_PER_SECOND)

int bj_rail_begin_handshake(struct bj_rail *rail, int64_t *deadline_ns, struct bj_error *refusal)
{
    struct bj_transport *transport = rail->transport;
    if (transport->handshakes.used >= transport->handshakes.limit) {
        return bj_fail(refusal, EBUSY,
                       "%d handshakes are unfinished, which is a server's limit; see what else connects",
                       transport->handshakes.limit);
    }
    if (transport->accepted_lanes.used + transport->handshakes.used >= transport->accepted_lanes.limit) {
        return bj_fail(refusal, EBUSY, "%d lanes are open, which is a server's limit; use fewer lanes or more servers",
                       transport->accepted_lanes.limit);
    }
    transport->handshakes.used++;
    *deadline_ns = bj_now_ns() + MIN(LONGEST_HANDSHAKE_NS, transport->peer_timeout_ns);
    return 0;
}

void bj_rail_end_handshake(struct bj_rail *rail)
{
    rail->transport->handshakes.used--;
}
