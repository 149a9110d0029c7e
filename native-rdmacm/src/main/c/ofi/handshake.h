/* What both ends do while they connect. */
#ifndef BJ_OFI_HANDSHAKE_H
#define BJ_OFI_HANDSHAKE_H

#include "lane.h"

struct ofi_connection_event {
    uint32_t kind;
    struct fi_info *request;      /* for FI_CONNREQ; the caller frees it */
    struct ofi_greeting greeting; /* likewise */
};

struct ofi_greeting bj_ofi_greeting(const struct ofi_lane *lane, uint64_t token, uint16_t port);
/* Checks the greeting of the host, and learns from it what kind of lane this is. */
int bj_ofi_on_greeting(struct ofi_lane *lane, struct bj_error *error);
/* Returns 1 with an event, 0 if there is none and events_fd will tell of the next, or a negative errno. */
int bj_ofi_take_event(struct ofi_lane *lane, struct ofi_connection_event *event, struct bj_error *error);

#endif
