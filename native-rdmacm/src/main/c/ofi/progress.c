/*
 * A software provider serves remote access only inside its calls, and a host makes none while it computes. So one
 * thread for each rail serves the lanes that this end connected. A server polls anyway, and gets no thread.
 */
#include "lane.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define READY_BATCH 64

void bj_ofi_lock(struct ofi_rail *rail)
{
    pthread_mutex_lock(&rail->turnstile);
    pthread_mutex_lock(&rail->lock);
    pthread_mutex_unlock(&rail->turnstile);
}

void bj_ofi_unlock(struct ofi_rail *rail)
{
    pthread_mutex_unlock(&rail->lock);
}

void bj_ofi_kick(struct ofi_rail *rail)
{
    eventfd_write(rail->progress.kick_fd, 1);
}

bool bj_ofi_serve(struct ofi_lane *lane)
{
    bj_ofi_reap(lane);
    if (lane->delivered != lane->arrived || lane->deadline_ns != 0) {
        atomic_store(&lane->has_news, true);
    }
    if (lane->armed && bj_ofi_has_event(lane)) {
        lane->armed = false;
        eventfd_write(lane->owner->wake_fd, 1);
    }
    return bj_ofi_try_wait(lane);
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

static bool serve_all(struct ofi_rail *rail, const struct epoll_event *ready, int count)
{
    bool may_sleep = true;
    bj_ofi_lock(rail);
    for (struct ofi_lane *lane = LIST_FIRST(&rail->progress.lanes); lane != NULL; lane = LIST_NEXT(lane, link)) {
        if (is_named(lane, ready, count)) {
            bj_ofi_read_watch(lane);
        }
        may_sleep &= bj_ofi_serve(lane);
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
            eventfd_read(progress->kick_fd, &(eventfd_t){0});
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
    if (progress->kick_fd >= 0) {
        close(progress->kick_fd);
    }
    if (progress->epoll_fd >= 0) {
        close(progress->epoll_fd);
    }
}

static int start(struct ofi_rail *rail, struct bj_error *error)
{
    struct ofi_progress *progress = &rail->progress;
    progress->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    progress->kick_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct epoll_event wanted = {.events = EPOLLIN, .data.ptr = progress};
    bool ready = progress->epoll_fd >= 0 && progress->kick_fd >= 0 &&
                 epoll_ctl(progress->epoll_fd, EPOLL_CTL_ADD, progress->kick_fd, &wanted) == 0;
    int code = ready ? create_thread(rail) : errno;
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
    status = bj_ofi_observe(lane, lane->watch_fd, error);
    if (status == 0) {
        status = bj_ofi_observe(lane, lane->completions_fd, error);
    }
    if (status == 0) {
        LIST_INSERT_HEAD(&rail->progress.lanes, lane, link);
        lane->open = true;
        bj_ofi_kick(rail);
    }
    bj_ofi_unlock(rail);
    return status;
}

void bj_ofi_stop_progress(struct ofi_rail *rail)
{
    if (rail->progress.running) {
        atomic_store(&rail->progress.stopping, true);
        bj_ofi_kick(rail);
        pthread_join(rail->progress.thread, NULL);
        close_descriptors(&rail->progress);
    }
}
