/* What is the same on every provider's lanes: argument checks, and declining once broken. */
#include "region.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

static const struct bj_provider *provider_of(const struct bj_lane *lane)
{
    return lane->rail->transport->provider;
}

int bj_lane_rail(const struct bj_lane *lane)
{
    return lane->rail->number;
}

bool bj_lane_is_read_only(const struct bj_lane *lane)
{
    return lane->read_only;
}

bool bj_lane_crosses_network(const struct bj_lane *lane)
{
    return lane->crosses_network;
}

void bj_lane_describe(const struct bj_lane *lane, char text[BJ_TEXT_BYTES])
{
    if (provider_of(lane)->describe_lane != NULL) {
        provider_of(lane)->describe_lane(lane, text);
    } else {
        snprintf(text, BJ_TEXT_BYTES, "rail %d of %s", lane->rail->number, lane->rail->transport->name);
    }
}

static int note_credit(struct bj_lane *lane, int status)
{
    lane->lacks_credit = status == -EAGAIN;
    bj_lane_wake(lane);
    return status;
}

int bj_lane_send(struct bj_lane *lane, const void *message, uint32_t bytes)
{
    if (bytes == 0 || bytes > BJ_MESSAGE_BYTES) {
        return -EINVAL;
    }
    return lane->broken ? -EAGAIN : note_credit(lane, provider_of(lane)->send(lane, message, bytes));
}

int bj_lane_notify(struct bj_lane *lane, uint32_t immediate)
{
    return lane->broken ? -EAGAIN : note_credit(lane, provider_of(lane)->notify(lane, immediate));
}

int bj_lane_post(struct bj_lane *lane, enum bj_direction direction, const struct bj_region *local,
                 const struct bj_transfer *transfers, int count)
{
    if (!lane->accepted || (unsigned)direction > BJ_WRITE || count < 0) {
        return -EINVAL;
    }
    if (lane->broken || count == 0) {
        return 0;
    }
    /* A provider takes one pair of keys at a time, so it is offered the transfers that share the first one's. */
    const struct bj_registration *piece = bj_region_piece(local, lane->rail, transfers);
    int offered = 0;
    for (; offered < MIN(count, BJ_POST_TRANSFERS); offered++) {
        const struct bj_transfer *next = &transfers[offered];
        if (next->bytes == 0 || next->bytes > BJ_TRANSFER_BYTES) {
            return -EINVAL;
        }
        if (next->remote_key != transfers->remote_key || bj_region_piece(local, lane->rail, next) != piece) {
            break;
        }
    }
    if (piece == NULL) {
        return -EINVAL;
    }
    int taken = provider_of(lane)->post(lane, direction, piece, transfers->remote_key, transfers, offered);
    lane->open_posts += taken > 0;
    bj_lane_wake(lane);
    return taken;
}

void bj_lane_close(struct bj_lane *lane)
{
    struct bj_transport *transport = lane->rail->transport;
    TAILQ_REMOVE(&transport->lanes, lane, link);
    if (!lane->rests) {
        TAILQ_REMOVE(&transport->polled, lane, polled_link);
    }
    if (lane->accepted) {
        transport->accepted_lanes.used--;
    }
    provider_of(lane)->close_lane(lane);
}
