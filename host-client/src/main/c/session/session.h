/* This rank's connection to its server. Once other threads can reach it, all of this needs the library's lock. */
#ifndef BJ_SESSION_H
#define BJ_SESSION_H

#include "fault.h"

/* Called while polling or sending, so neither may send. */
struct bj_session_listener {
    /*
     * Each of the lanes brings a request's outcome behind its own data, so only the last copy ends the request. `fault`
     * is NULL on success. Returns false if no request has this cookie.
     */
    bool (*on_outcome)(uint32_t cookie, const struct bj_fault *fault, int lanes);

    /* The lanes are closed by now, so nothing touches the buffers of the requests that are left. */
    void (*on_loss)(const struct bj_fault *fault);
};

struct bj_session_options {
    const char *address; /* PROVIDER://ENDPOINT */
    const char *secret;
    int rank;
    int ranks;
    int timeout_ms; /* for each lane to connect, and to be welcomed */
    int peer_timeout_ms;
    const struct bj_session_listener *listener;
};

/* Returns the server's number, or -1 and the cause. Either way bj_session_close must follow. */
int bj_session_open(const struct bj_session_options *options, struct bj_error *error);

struct bj_transport *bj_session_transport(void);

/* A bj_wire_sink. Waits while the server has no room, and drops the piece if the session is lost. */
void bj_session_send(const uint8_t *piece, size_t bytes);

/* Returns the number of events. */
int bj_session_poll(void);

/* Returns why the session ended, or NULL while it lasts. */
const struct bj_fault *bj_session_loss(void);

/* Says goodbye, waits a bounded time for the server to hang up, and ends the session as a loss does. */
void bj_session_leave(void);

/* Frees the transport, and with it all regions. */
void bj_session_close(void);

#endif
