#include "progress.h"

#include "failure.h"
#include "post.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#define READY_BATCH 64

/* Returns whether completions_fd will tell of the next completion. */
static bool try_wait(struct ofi_lane *lane)
{
    return lane->endpoint == NULL ||
           (!lane->refused && fi_trywait(lane->owner->fabric, &(struct fid *){&lane->completions->fid}, 1) == 0);
}

static bool has_event(const struct ofi_lane *lane)
{
    return lane->ended_posts > 0 || lane->delivered != lane->arrived || bj_ofi_has_ended(lane);
}

/* Takes back the buffers that the last poll gave out. */
static void replenish(struct ofi_lane *lane)
{
    for (; lane->endpoint != NULL && lane->reposted != lane->delivered; lane->reposted++) {
        void *buffer = lane->notices[lane->reposted % RECEIVE_DEPTH].buffer;
        ssize_t status = buffer == NULL ? 0 : bj_ofi_post_receive(lane, buffer);
        if (status == -FI_EAGAIN) {
            return;
        }
        if (status != 0) {
            bj_ofi_on_failure(lane, bj_libfabric.strerror((int)-status));
        }
    }
}

static int deliver(struct ofi_lane *lane, struct bj_event *events, int capacity)
{
    int count = 0;
    for (; count < capacity && lane->ended_posts > 0; lane->ended_posts--) {
        events[count++] = (struct bj_event){.lane = &lane->base, .kind = BJ_EVENT_COMPLETED};
    }
    while (count < capacity && lane->delivered != lane->arrived) {
        const struct ofi_notice *notice = &lane->notices[lane->delivered++ % RECEIVE_DEPTH];
        events[count++] = (struct bj_event){.lane = &lane->base,
                                            .kind = notice->kind,
                                            .value = notice->value,
                                            .data = notice->kind == BJ_EVENT_MESSAGE ? notice->buffer : NULL};
    }
    return count;
}

int bj_ofi_poll_lane(struct bj_lane *base, struct bj_event *events, int capacity)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    if (!lane->base.accepted && !atomic_load(&lane->needs_poll)) {
        return 0;
    }
    bj_ofi_lock(lane->owner);
    replenish(lane);
    if (lane->base.accepted) {
        bj_ofi_advance(lane);
    } else {
        bj_ofi_flush(lane);
        if (lane->refused) {
            bj_ofi_wake_thread(lane->owner);
        }
    }
    int count = deliver(lane, events, capacity);
    if (count == 0 && bj_ofi_has_ended(lane)) {
        bj_ofi_break(lane);
    }
    atomic_store(&lane->needs_poll, lane->reposted != lane->arrived || lane->deadline_ns != 0);
    bj_ofi_unlock(lane->owner);
    return count;
}

bool bj_ofi_arm_lane(struct bj_lane *base)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    bj_ofi_lock(lane->owner);
    bool may_sleep = !has_event(lane) && !bj_ofi_owes_credits(lane) && (!lane->base.accepted || try_wait(lane));
    lane->armed = may_sleep;
    /* No descriptor would tell of the deadline, so the lane must not rest. */
    base->active |= lane->deadline_ns != 0;
    bj_ofi_unlock(lane->owner);
    return may_sleep;
}

void bj_ofi_on_control_ready(struct ofi_lane *lane)
{
    if (bj_ofi_read_peer_state(lane)) {
        /* The peer waits for our byte, and this end may not poll for hours. */
        bj_ofi_advance(lane);
        bj_ofi_on_failure(lane, "the peer's endpoint failed");
    }
}

bool bj_ofi_serve(struct ofi_lane *lane)
{
    bj_ofi_advance(lane);
    if (lane->delivered != lane->arrived || lane->deadline_ns != 0) {
        atomic_store(&lane->needs_poll, true);
    }
    if (lane->armed && (has_event(lane) || lane->deadline_ns != 0)) {
        lane->armed = false;
        eventfd_write(lane->owner->wake_caller_fd, 1);
    }
    return try_wait(lane);
}

/* The lane that an event names may have been freed since, so it is only compared. */
static bool is_named(const void *source, const struct epoll_event *ready, int count)
{
    for (int i = 0; i < count; i++) {
        if (ready[i].data.ptr == source) {
            return true;
        }
    }
    return false;
}

/* Serves the lanes that have something to do, or all if the caller has woken the thread. */
static bool serve_all(struct ofi_rail *rail, const struct epoll_event *ready, int count)
{
    bool woken = is_named(&rail->progress, ready, count);
    bool may_sleep = true;
    bj_ofi_lock(rail);
    for (struct ofi_lane *lane = LIST_FIRST(&rail->progress.lanes); lane != NULL; lane = LIST_NEXT(lane, link)) {
        bool has_control = is_named(&lane->control_source, ready, count);
        if (has_control) {
            bj_ofi_on_control_ready(lane);
        }
        if (woken || has_control || lane->busy || is_named(&lane->queue_source, ready, count)) {
            lane->busy = !bj_ofi_serve(lane);
            may_sleep &= !lane->busy;
        }
    }
    bj_ofi_unlock(rail);
    return may_sleep;
}

static void *run(void *argument)
{
    struct ofi_rail *rail = argument;
    struct ofi_progress *progress = &rail->progress;
    for (int busy_rounds = 0; !atomic_load(&progress->stopping);) {
        struct epoll_event ready[READY_BATCH];
        int count = epoll_wait(progress->epoll_fd, ready, READY_BATCH, busy_rounds == 0 ? -1 : 0);
        if (is_named(progress, ready, count)) {
            eventfd_read(progress->wake_thread_fd, &(eventfd_t){0});
        }
        busy_rounds = serve_all(rail, ready, count) ? 0 : busy_rounds + 1;
        /* A second round is usual. More mean that the provider is busy, and the thread may share its core. */
        if (busy_rounds > 2) {
            busy_rounds = 2;
            sched_yield();
        }
    }
    return NULL;
}

/* The thread inherits the mask, so that the program's signals go to the program's threads. */
static int create_thread(struct ofi_rail *rail)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(&rail->progress.thread, NULL, run, rail);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

static void close_descriptors(const struct ofi_progress *progress)
{
    bj_close_fd(progress->wake_thread_fd);
    bj_close_fd(progress->epoll_fd);
}

static int start(struct ofi_rail *rail, struct bj_error *error)
{
    struct ofi_progress *progress = &rail->progress;
    progress->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    progress->wake_thread_fd = progress->epoll_fd < 0 ? -1 : bj_open_eventfd(progress->epoll_fd, progress);
    int code = progress->wake_thread_fd < 0 ? errno : create_thread(rail);
    if (code != 0) {
        close_descriptors(progress);
        errno = code;
        return bj_fail(error, code, "cannot start the thread that serves libfabric: %m");
    }
    pthread_setname_np(progress->thread, "bluejay-ofi");
    progress->running = true;
    return 0;
}

int bj_ofi_start_serving(struct ofi_lane *lane, struct bj_error *error)
{
    struct ofi_rail *rail = lane->owner;
    int status = rail->progress.running ? 0 : start(rail, error);
    if (status < 0) {
        return status;
    }
    bj_ofi_lock(rail);
    lane->epoll_fd = rail->progress.epoll_fd;
    status = bj_ofi_join_epoll(lane, lane->control_fd, error);
    if (status == 0) {
        status = bj_ofi_join_epoll(lane, lane->completions_fd, error);
    }
    if (status == 0) {
        LIST_INSERT_HEAD(&rail->progress.lanes, lane, link);
        lane->open = true;
        bj_ofi_wake_thread(rail);
    }
    bj_ofi_unlock(rail);
    return status;
}

void bj_ofi_stop_progress(struct ofi_rail *rail)
{
    if (rail->progress.running) {
        atomic_store(&rail->progress.stopping, true);
        bj_ofi_wake_thread(rail);
        pthread_join(rail->progress.thread, NULL);
        close_descriptors(&rail->progress);
    }
}
