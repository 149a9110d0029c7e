/* The BLUEJAY_* variables. An empty one counts as not set. */
#ifndef BJ_SETTINGS_H
#define BJ_SETTINGS_H

#include "transport.h"

#include <stdbool.h>

enum bj_mode {
    BJ_MODE_AUTO,
    BJ_MODE_ALWAYS,
    BJ_MODE_OFF,
};

enum bj_route {
    BJ_ROUTE_AUTO,
    BJ_ROUTE_STAGED,
    BJ_ROUTE_DIRECT,
};

/* No threshold is set, so it follows from how a communicator's ranks are spread over nodes. */
#define BJ_THRESHOLD_BY_SHAPE UINT64_MAX

/* What the choice to offload rests on. MPI_Init makes it the same on every rank. */
struct bj_policy {
    enum bj_mode mode;
    uint64_t threshold_bytes;
    bool costly_messages; /* the host's MPI crosses a network between nodes, and has no RDMA to do it with */
};

/* The strings point into the environment. */
struct bj_settings {
    struct bj_policy policy;
    enum bj_route route;
    uint64_t cache_bytes;
    int connect_timeout_ms;
    int peer_timeout_ms;
    const char *servers; /* or NULL */
    const char *secret;
    const char *counts_folder; /* or NULL */

    struct bj_error bad_value;    /* the first one; empty if there is none */
    struct bj_error unknown_name; /* a line for each */
};

/* `environment` is a list like `environ`. `spans_machines` says whether the ranks are on several machines. */
void bj_settings_read(struct bj_settings *settings, char *const *environment, bool spans_machines);

/* Copies the address of the server that `rank` is dealt to. The settings must have servers. */
void bj_settings_server_of(const struct bj_settings *settings, int rank, int ranks, char address[BJ_TEXT_BYTES]);

#endif
