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

/* No threshold is set, so `auto` learns. */
#define BJ_NO_THRESHOLD UINT64_MAX

/* What the choice to offload rests on. MPI_Init makes it the same on every rank. */
struct bj_policy {
    enum bj_mode mode;
    uint64_t threshold_bytes;
    bool profiles; /* and then nothing is offloaded, whatever the mode */
};

/* The strings point into the environment. */
struct bj_settings {
    struct bj_policy policy;
    enum bj_route route;
    uint64_t cache_bytes;
    int connect_timeout_ms;
    int late_connect_timeout_ms; /* once the servers are known to listen, and the program is under way */
    int peer_timeout_ms;
    const char *servers;      /* or NULL */
    const char *servers_file; /* or NULL; in place of `servers`, a file that will list all, with `server_numbers` */
    const char *server_numbers;
    const char *profile_folder; /* or NULL */
    const char *secret;
    const char *counts_folder; /* or NULL */

    struct bj_error bad_value;    /* the first one; empty if there is none */
    struct bj_error unknown_name; /* a line for each */
};

/* `environment` is a list like `environ`. */
void bj_settings_read(struct bj_settings *settings, char *const *environment);

/* Copies the item that `rank` is dealt, from a list of servers with commas. */
void bj_settings_deal(const char *list, int rank, int ranks, char item[BJ_TEXT_BYTES]);

#endif
