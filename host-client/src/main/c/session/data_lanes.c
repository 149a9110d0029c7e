#include "session/data_lanes.h"

#include "base.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The server is known to listen, so a longer silence is a firewall. The staged route is better than waiting. */
#define LONGEST_CONNECT_MS 5000

static struct {
    struct bj_transport *transport;
    char *secret; /* a copy, since the program may change its environment */
    int timeout_ms;
    int rank;
    struct bj_data_lane *newest;
} data_lanes;

void bj_data_lanes_start(struct bj_transport *transport, const struct bj_settings *settings, int rank)
{
    size_t secret_bytes = strlen(settings->secret) + 1;
    data_lanes.transport = transport;
    data_lanes.secret = memcpy(bj_allocate(secret_bytes, 1), settings->secret, secret_bytes);
    data_lanes.timeout_ms = MIN(settings->connect_timeout_ms, LONGEST_CONNECT_MS);
    data_lanes.rank = rank;
}

struct bj_data_lane *bj_data_lanes_find(uint32_t server)
{
    struct bj_data_lane *data_lane = data_lanes.newest;
    while (data_lane != NULL && data_lane->server != server) {
        data_lane = data_lane->next;
    }
    return data_lane;
}

/* `cause` may lie in the lane, so it is copied first. */
void bj_data_lane_fail(struct bj_data_lane *data_lane, const char *cause)
{
    bj_fault_set(&data_lane->obstacle, BJ_FAULT_PEER_LOST, "rank %d has no data lane to server %u: %s", data_lanes.rank,
                 data_lane->server, cause);
    if (data_lane->lane != NULL) {
        bj_lane_close(data_lane->lane);
        data_lane->lane = NULL;
    }
}

static void send_greeting(const uint8_t *message, size_t bytes)
{
    struct bj_data_lane *data_lane = data_lanes.newest;
    if (data_lane->lane != NULL && bj_lane_send(data_lane->lane, message, (uint32_t)bytes) != 0) {
        bj_data_lane_fail(data_lane, "it takes no greeting");
    }
}

struct bj_data_lane *bj_data_lanes_open(uint32_t server, const char *endpoint)
{
    struct bj_data_lane *data_lane = bj_allocate(1, sizeof *data_lane);
    *data_lane = (struct bj_data_lane){.server = server, .next = data_lanes.newest};
    data_lanes.newest = data_lane;
    struct bj_lane *lane = NULL;
    struct bj_error error;
    if (bj_transport_connect_read_only(data_lanes.transport, endpoint, data_lanes.timeout_ms, &lane, &error) == 0) {
        data_lane->lane = lane;
        bj_wire_open_data_lane(send_greeting, data_lanes.secret, data_lanes.rank, bj_lane_rail(lane), server);
    } else {
        bj_data_lane_fail(data_lane, error.text);
    }
    return data_lane;
}

static void on_message(struct bj_data_lane *data_lane, const struct bj_event *event)
{
    struct bj_reply reply = {.kind = BJ_REPLY_GARBAGE};
    if (event->kind == BJ_EVENT_MESSAGE) {
        bj_wire_decode(event->data, event->value, &reply, NULL);
    }
    if (reply.kind == BJ_REPLY_WELCOME && !data_lane->welcomed) {
        data_lane->welcomed = true;
    } else {
        bj_data_lane_fail(data_lane, reply.kind == BJ_REPLY_REFUSAL ? reply.fault.cause : "it broke the protocol");
    }
}

void bj_data_lanes_on_event(const struct bj_event *event)
{
    struct bj_data_lane *data_lane = data_lanes.newest;
    while (data_lane != NULL && data_lane->lane != event->lane) {
        data_lane = data_lane->next;
    }
    if (data_lane != NULL && event->kind == BJ_EVENT_LOST) {
        bj_data_lane_fail(data_lane, event->data);
    } else if (data_lane != NULL) {
        on_message(data_lane, event);
    }
}

void bj_data_lanes_close(const char *cause)
{
    for (struct bj_data_lane *data_lane = data_lanes.newest; data_lane != NULL; data_lane = data_lane->next) {
        if (data_lane->lane != NULL) {
            bj_data_lane_fail(data_lane, cause);
        }
    }
}

void bj_data_lanes_free(void)
{
    while (data_lanes.newest != NULL) {
        struct bj_data_lane *data_lane = data_lanes.newest;
        data_lanes.newest = data_lane->next;
        free(data_lane);
    }
    free(data_lanes.secret);
    data_lanes.secret = NULL;
}
