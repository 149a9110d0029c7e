/*
 * Learns why a lane ends. A stopped process answers nothing that libfabric sends over TCP, but its kernel still answers
 * keepalives on the control socket, whose window never fills. libfabric reports a peer that died and one that refused a
 * key alike, so an end whose endpoint has failed writes one byte to the control socket: that shows it to be alive.
 */
#ifndef BJ_OFI_FAILURE_H
#define BJ_OFI_FAILURE_H

#include "lane.h"

int bj_ofi_keep_alive(int control_fd, int64_t peer_timeout_ns, struct bj_error *error);
/* Updates peer_state, and returns whether the peer has just said that its endpoint failed. */
bool bj_ofi_read_peer_state(struct ofi_lane *lane);
/* Closes the endpoint for a cause that is known here. */
void bj_ofi_shut(struct ofi_lane *lane, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Closes an endpoint that has failed, for a cause that the peer may know. */
void bj_ofi_on_failure(struct ofi_lane *lane, const char *symptom);
bool bj_ofi_has_ended(const struct ofi_lane *lane);
/* Breaks a lane that has ended. Only the caller's thread may. */
void bj_ofi_break(struct ofi_lane *lane);

#endif
