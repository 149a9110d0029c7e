/* The ofi provider: libfabric's connected endpoints. */
#include "connect.h"
#include "listen.h"
#include "post.h"
#include "progress.h"
#include "region.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define DEFAULT_PROVIDER "tcp"
#define READY_BATCH 64

static int open_rail(struct bj_rail *base, struct bj_error *error)
{
    struct ofi_rail *rail = (struct ofi_rail *)base;
    rail->provider = base->transport->variant[0] == '\0' ? DEFAULT_PROVIDER : base->transport->variant;
    base->transport->pins_nothing = strcmp(rail->provider, "tcp") == 0;
    rail->process = getpid();
    int status = bj_ofi_load(error);
    if (status == 0) {
        status = bj_ofi_check_provider(rail->provider, error);
    }
    if (status < 0) {
        return status;
    }
    rail->wake_caller_fd = bj_open_eventfd(base->epoll_fd, rail);
    if (rail->wake_caller_fd < 0) {
        return bj_fail(error, errno, "cannot open the ofi transport: %m");
    }
    pthread_mutex_init(&rail->lock, NULL);
    pthread_mutex_init(&rail->turnstile, NULL);
    return 0;
}

static void close_rail(struct bj_rail *base)
{
    struct ofi_rail *rail = (struct ofi_rail *)base;
    if (bj_ofi_is_inherited(rail)) {
        return;
    }
    bj_ofi_stop_progress(rail);
    bj_ofi_stop_listening(rail);
    bj_ofi_unbind(rail);
    pthread_mutex_destroy(&rail->turnstile);
    pthread_mutex_destroy(&rail->lock);
    close(rail->wake_caller_fd);
}

static void on_ready(const struct ofi_source *source)
{
    struct ofi_lane *lane = source->lane;
    /* A queue stays ready until its lane is armed again, which is no sign of use. */
    if (lane->base.rests) {
        bj_lane_wake(&lane->base);
    }
    if (source == &lane->control_source && lane->open) {
        bj_ofi_lock(lane->owner);
        bj_ofi_on_control_ready(lane);
        bj_ofi_unlock(lane->owner);
    } else if (source == &lane->control_source) {
        lane->control_is_ready = true;
    }
}

/* An event names the rail for its wake-up, a source for a lane, and nothing for a listener. */
static void poll_control(struct bj_rail *base)
{
    struct ofi_rail *rail = (struct ofi_rail *)base;
    struct epoll_event ready[READY_BATCH];
    int count = epoll_wait(base->epoll_fd, ready, READY_BATCH, 0);
    for (int i = 0; i < count; i++) {
        if (ready[i].data.ptr == rail) {
            eventfd_read(rail->wake_caller_fd, &(eventfd_t){0});
            bj_rail_wake_lanes(base);
        } else if (ready[i].data.ptr != NULL) {
            on_ready(ready[i].data.ptr);
        }
    }
    bj_ofi_poll_handshakes(rail);
}

static void describe_lane(const struct bj_lane *base, char text[BJ_TEXT_BYTES])
{
    const struct ofi_lane *lane = (const struct ofi_lane *)base;
    union bj_address here = {.v4.sin_family = AF_INET};
    getsockname(lane->control_fd, &here.any, &(socklen_t){sizeof here});
    bj_address_set_port(&here, 0);
    const struct fi_info *info = lane->owner->info;
    snprintf(text, BJ_TEXT_BYTES, "libfabric's %s on %s", lane->owner->provider,
             bj_ofi_is_hardware(info) ? info->domain_attr->name : bj_address_format(&here).text);
}

static void close_lane(struct bj_lane *base)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    struct ofi_rail *rail = lane->owner;
    if (bj_ofi_is_inherited(rail)) {
        return;
    }
    bj_ofi_lock(rail);
    if (!lane->base.accepted) {
        LIST_REMOVE(lane, link);
    }
    bj_ofi_free_lane(lane);
    bj_ofi_unlock(rail);
}

const struct bj_provider bj_ofi_provider = {
    .name = "ofi",
    .has_variants = true,
    .rail_bytes = sizeof(struct ofi_rail),
    .registration_bytes = sizeof(struct ofi_registration),
    .open = open_rail,
    .close = close_rail,
    .listen = bj_ofi_listen,
    .connect = bj_ofi_connect,
    .poll_control = poll_control,
    .poll_lane = bj_ofi_poll_lane,
    .arm_lane = bj_ofi_arm_lane,
    .register_region = bj_ofi_register,
    .deregister_region = bj_ofi_deregister,
    .send = bj_ofi_send,
    .notify = bj_ofi_notify,
    .post = bj_ofi_post,
    .describe_lane = describe_lane,
    .close_lane = close_lane,
};
