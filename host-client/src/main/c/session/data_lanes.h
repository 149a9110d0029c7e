/*
 * This rank's read-only lanes to other ranks' servers. Each gets one attempt. One that fails later ends nothing here:
 * if a job needs it, its server has our own server end the session.
 */
#ifndef BJ_DATA_LANES_H
#define BJ_DATA_LANES_H

#include "session/wire.h"
#include "settings.h"

struct bj_data_lane {
    uint32_t server;
    struct bj_lane *lane; /* NULL once it has failed */
    bool welcomed;
    struct bj_fault obstacle; /* why it has failed. It lasts until bj_data_lanes_free */
    struct bj_data_lane *next;
};

void bj_data_lanes_start(struct bj_transport *transport, const struct bj_settings *settings, int rank);

/* Returns NULL if there has been no attempt. */
struct bj_data_lane *bj_data_lanes_find(uint32_t server);

/* Connects and greets. The lane then awaits its welcome, unless it has failed. */
struct bj_data_lane *bj_data_lanes_open(uint32_t server, const char *endpoint);

void bj_data_lane_fail(struct bj_data_lane *data_lane, const char *cause);

/* Takes an event of a lane that is not the session's. It ignores those of a lane that it has closed. */
void bj_data_lanes_on_event(const struct bj_event *event);

/* Once this returns, no other server reads this rank's memory. */
void bj_data_lanes_close(const char *cause);

void bj_data_lanes_free(void);

#endif
