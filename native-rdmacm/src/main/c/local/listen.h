/* The server's side of the handshake. Nothing here blocks. */
#ifndef BJ_LOCAL_LISTENER_H
#define BJ_LOCAL_LISTENER_H

#include "lane.h"

struct bj_local_listener {
    int fd;                          /* -1 until the rail listens; its epoll events carry a NULL pointer */
    bool backlog;                    /* connections may be waiting to be accepted */
    TAILQ_HEAD(, bj_lane) newcomers; /* lanes in their handshake, oldest first */
};

void bj_local_listener_init(struct bj_local_listener *listener);

int bj_local_listener_open(struct bj_local_listener *listener, struct bj_rail *rail, const char *endpoint,
                           char bound[BJ_TEXT_BYTES], struct bj_error *error);

void bj_local_listener_close(struct bj_local_listener *listener);

/* Answers a newcomer whose socket is ready. That may hand it to the common code, or free it. */
void bj_local_listener_on_hello(struct bj_local_listener *listener, struct bj_local_lane *lane);

/* Drops newcomers that are out of time, and accepts or refuses those that wait. */
void bj_local_listener_poll(struct bj_local_listener *listener, struct bj_rail *rail);

#endif
