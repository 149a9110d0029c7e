/* This rank's connection to its server. Once other threads can reach it, all of this needs the library's lock. */
#ifndef BJ_SESSION_H
#define BJ_SESSION_H

#include "session/ballots.h"
#include "settings.h"

#include <sys/queue.h>

/* The caller's memory, which the session uses from bj_session_post until bj_session_poll returns it. */
struct bj_session_request {
    const struct bj_wire_buffer *send;
    const struct bj_wire_buffer *receive;
    struct bj_wire_terms terms;
    uint64_t *kept; /* if terms.keep: the digest of the request that the server keeps for its group, at first 0 */
    struct bj_wire_route route;           /* a server may turn `direct` off, and then says why in fault.cause */
    TAILQ_ENTRY(bj_session_request) link; /* the caller may use it before the post */
    struct bj_backlog *backlog;           /* of its group */
    size_t table_entries;                 /* the counts that the server will keep for it */
    uint32_t cookie;
    int notices;           /* how many lanes have brought its outcome */
    struct bj_fault fault; /* if set before the post, it is sent in place of the buffers. Afterwards, why it failed */
};

TAILQ_HEAD(bj_session_requests, bj_session_request);

/* Connects to the rank's server. Returns its number, or -1 and the cause. Either way bj_session_close must follow. */
int bj_session_open(const struct bj_settings *settings, int rank, int ranks, struct bj_error *error);

bool bj_session_is_open(void);

struct bj_transport *bj_session_transport(void);

bool bj_session_has_direct_route(void);
bool bj_session_has_ballots(void);
bool bj_session_has_collectives(void);

/* Whether the server is on another machine, as a DPU is. */
bool bj_session_crosses_network(void);

/*
 * Opens a data lane to each of a group's servers that lacks one and is not our own. Returns NULL, or what
 * keeps one from being open. That waits for servers, but for no rank.
 */
const char *bj_session_open_data_lanes(const uint32_t *servers, int count);

/* A bj_wire_sink. Waits while the server has no room, and drops the message if the session has ended. */
void bj_session_send(const uint8_t *message, size_t bytes);

/* Sends a request. If the session has ended, or ends before the answer, the request fails with that cause. */
void bj_session_post(struct bj_session_request *request, uint64_t group);

/* Sends a vote in `ballot`, whose key is set. The session must be open. */
void bj_session_vote(struct bj_ballot *ballot, int voters, const uint64_t *numbers, size_t count);

/* Takes all that the server has sent. Requests that end are kept for the next poll. */
void bj_session_catch_up(void);

/* Whether it is still open. In `auto`, an answer that has been awaited for the peer time-out ends it. */
bool bj_session_keeps_waiting(int64_t since_ns);

/* Closes the lanes, and ends all requests and ballots as a loss does. */
void bj_session_abandon(const char *cause);

/* Why the session has ended. */
const char *bj_session_loss(void);

/* Returns the requests that have ended, chained by `link`, or NULL. Nothing touches their buffers any more. */
struct bj_session_request *bj_session_poll(void);

/* Says goodbye, waits a bounded time for the server to hang up, and ends the session as a loss does. */
void bj_session_leave(void);

/* Frees the transport, and with it all regions. */
void bj_session_close(void);

#endif
