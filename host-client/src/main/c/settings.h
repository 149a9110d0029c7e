/* The BLUEJAY_* variables. An empty one counts as not set. */
#ifndef BJ_SETTINGS_H
#define BJ_SETTINGS_H

#include "offload/policy.h"
#include "transport.h"

/* The strings point into the environment. */
struct bj_settings {
    struct bj_policy policy;
    uint64_t cache_bytes;
    int connect_timeout_ms;
    int peer_timeout_ms;
    const char *servers; /* or NULL */
    const char *secret;
    const char *tally_folder; /* or NULL */

    struct bj_error bad_value;    /* the first one; empty if there is none */
    struct bj_error unknown_name; /* likewise */
};

/* `environment` is a list like `environ`. */
void bj_settings_read(struct bj_settings *settings, char *const *environment);

/* Copies the address of the server that `rank` is dealt to. The settings must have servers. */
void bj_settings_server_of(const struct bj_settings *settings, int rank, int ranks, char address[BJ_TEXT_BYTES]);

#endif
