/* The provider for one machine with no RDMA device. It is as one-sided as a NIC, and as strict. */
#include "connect.h"
#include "listen.h"
#include "transfer.h"

#include <errno.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>

/* From Linux 6.1, and newer than Debian 12's C library. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

#define CONTROL_EVENTS 64

/* With base pages of 4 KiB. Larger ones are cheap enough as they are, and the advice then does nothing. */
#define HUGE_PAGE_BYTES (UINT64_C(2) << 20)

/* How many forks lie between the first process and this one. Unlike getpid, reading it is no system call. */
static unsigned fork_depth;

static void on_fork(void)
{
    fork_depth++;
}

static void count_forks(void)
{
    pthread_atfork(NULL, NULL, on_fork);
}

/* A child that cleans up on its way out must leave its parent's lanes and regions as they are. */
static bool is_inherited(const struct bj_rail *base)
{
    return ((const struct local_rail *)base)->fork_depth != fork_depth;
}

static int local_open(struct bj_rail *base, struct bj_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_forks);
    struct local_rail *rail = (struct local_rail *)base;
    rail->fork_depth = fork_depth;
    rail->listener_fd = -1;
    base->transport->pins_nothing = true;
    return bj_region_table_open(&rail->regions, error);
}

static void local_close(struct bj_rail *base)
{
    struct local_rail *rail = (struct local_rail *)base;
    bj_close_fd(rail->listener_fd);
    bj_region_table_close(&rail->regions);
}

static void local_poll_control(struct bj_rail *base)
{
    struct local_rail *rail = (struct local_rail *)base;
    struct epoll_event events[CONTROL_EVENTS];
    int count = epoll_wait(base->epoll_fd, events, CONTROL_EVENTS, 0);
    for (int i = 0; i < count; i++) {
        struct bj_local_lane *lane = events[i].data.ptr;
        if (lane == NULL) {
            rail->backlog = true;
        } else if (lane->memory == NULL) {
            bj_local_on_hello(lane);
        } else {
            bj_local_lane_on_ready(lane, events[i].events);
        }
    }
    bj_local_poll_listener(rail);
}

static int local_register(struct bj_rail *base, void *address, size_t bytes, enum bj_access access,
                          struct bj_registration *registered, struct bj_error *error)
{
    struct local_rail *rail = (struct local_rail *)base;
    struct bj_local_registration *registration = (struct bj_local_registration *)registered;
    registration->extent = (struct bj_extent){.address = (uintptr_t)address, .bytes = bytes};
    registration->base.key = bj_region_table_add(&rail->regions, registration->extent, access);
    if (registration->base.key == 0) {
        return bj_fail(error, ENOSPC, "cannot register more than %u regions at once; release some", BJ_REGION_LIMIT);
    }
    return 0;
}

/*
 * The kernel looks up and pins every page of every transfer anew, which for small pages costs more than the copy. So
 * gather them into huge ones, those at the region's ends too. Where that fails, transfers are merely slower.
 */
static void local_expect_reuse(struct bj_registration *registration)
{
    struct bj_extent extent = ((struct bj_local_registration *)registration)->extent;
    if (extent.bytes < HUGE_PAGE_BYTES / 4) {
        return;
    }
    uint64_t end = extent.address + extent.bytes;
    for (uint64_t page = extent.address & -HUGE_PAGE_BYTES; page < end; page += HUGE_PAGE_BYTES) {
        madvise((void *)(uintptr_t)page, HUGE_PAGE_BYTES, MADV_COLLAPSE);
    }
}

static void local_deregister(struct bj_rail *base, struct bj_registration *registration)
{
    if (!is_inherited(base)) {
        bj_region_table_remove(&((struct local_rail *)base)->regions, registration->key);
        for (struct bj_lane *lane = TAILQ_FIRST(&base->transport->lanes); lane != NULL; lane = TAILQ_NEXT(lane, link)) {
            if (!lane->accepted) {
                bj_local_lane_fence((struct bj_local_lane *)lane);
            }
        }
    }
}

static void local_close_lane(struct bj_lane *lane)
{
    if (is_inherited(lane->rail)) {
        bj_local_lane_free((struct bj_local_lane *)lane);
    } else {
        bj_local_lane_close((struct bj_local_lane *)lane);
    }
}

const struct bj_provider bj_local_provider = {
    .name = "local",
    .rail_bytes = sizeof(struct local_rail),
    .registration_bytes = sizeof(struct bj_local_registration),
    .open = local_open,
    .close = local_close,
    .listen = bj_local_listen,
    .connect = bj_local_connect,
    .poll_control = local_poll_control,
    .poll_lane = bj_local_lane_poll,
    .arm_lane = bj_local_lane_arm,
    .register_region = local_register,
    .expect_reuse = local_expect_reuse,
    .deregister_region = local_deregister,
    .send = bj_local_lane_send,
    .notify = bj_local_lane_notify,
    .post = bj_local_post,
    .close_lane = local_close_lane,
};
