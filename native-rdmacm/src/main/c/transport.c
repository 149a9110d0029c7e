/* All that is the same for every provider: argument checks, retries, fair polling and sleeping. */
#include "provider.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND (1000 * BJ_NS_PER_MS)
#define CONTROL_PERIOD_NS BJ_NS_PER_MS
#define RETRY_PAUSE_NS (10 * BJ_NS_PER_MS)
/* A returned credit wakes nobody, so whoever waits for one must look again. */
#define STARVED_WAIT_NS BJ_NS_PER_MS

static const struct bj_provider *const providers[] = {&bj_local_provider, &bj_rdmacm_provider, NULL};

int bj_fail(struct bj_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return -code;
}

void bj_lane_break(struct bj_lane *lane, const char *format, ...)
{
    if (lane->broken) {
        return;
    }
    lane->broken = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lane->cause.text, sizeof lane->cause.text, format, arguments);
    va_end(arguments);
}

int64_t bj_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_SECOND, .tv_nsec = ns % NS_PER_SECOND};
}

uint32_t bj_abi_version(void)
{
    return BJ_ABI_VERSION;
}

const char *bj_transport_suggest(struct bj_error *reason)
{
    return bj_rdmacm_available(reason) ? bj_rdmacm_provider.name : bj_local_provider.name;
}

static const struct bj_provider *find_provider(const char *name, struct bj_error *error)
{
    char known[BJ_TEXT_BYTES] = "";
    for (int i = 0; providers[i] != NULL; i++) {
        if (strcmp(providers[i]->name, name) == 0) {
            return providers[i];
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i == 0 ? "" : ", ", providers[i]->name);
    }
    bj_fail(error, EINVAL, "there is no transport named '%.64s'; choose one of: %s", name, known);
    return NULL;
}

int bj_transport_open(const char *name, struct bj_transport **opened, struct bj_error *error)
{
    const struct bj_provider *provider = find_provider(name, error);
    if (provider == NULL) {
        return -EINVAL;
    }
    struct bj_transport *transport = calloc(1, provider->transport_bytes);
    if (transport == NULL) {
        return bj_fail(error, ENOMEM, "cannot open the %s transport: out of memory", name);
    }
    transport->provider = provider;
    TAILQ_INIT(&transport->lanes);
    LIST_INIT(&transport->registrations);
    transport->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    int status = transport->epoll_fd < 0 ? bj_fail(error, errno, "cannot open the %s transport: %m", name)
                                         : provider->open(transport, error);
    if (status < 0) {
        if (transport->epoll_fd >= 0) {
            close(transport->epoll_fd);
        }
        free(transport);
        return status;
    }
    *opened = transport;
    return 0;
}

void bj_transport_close(struct bj_transport *transport)
{
    while (!TAILQ_EMPTY(&transport->lanes)) {
        bj_lane_close(TAILQ_FIRST(&transport->lanes));
    }
    while (!LIST_EMPTY(&transport->registrations)) {
        bj_region_deregister(transport, &LIST_FIRST(&transport->registrations)->region);
    }
    transport->provider->close(transport);
    close(transport->epoll_fd);
    free(transport);
}

int bj_transport_listen(struct bj_transport *transport, const char *endpoint, char bound[BJ_TEXT_BYTES],
                        struct bj_error *error)
{
    return transport->provider->listen(transport, endpoint, bound, error);
}

static void adopt(struct bj_transport *transport, struct bj_lane *lane, bool accepted)
{
    lane->transport = transport;
    lane->accepted = accepted;
    lane->announced = !accepted;
    TAILQ_INSERT_TAIL(&transport->lanes, lane, link);
}

void bj_transport_accept(struct bj_transport *transport, struct bj_lane *lane)
{
    adopt(transport, lane, true);
}

/* Returns whether there is time left for another attempt. */
static bool pause_before_retry(int64_t deadline_ns)
{
    int64_t left_ns = deadline_ns - bj_now_ns();
    if (left_ns > 0) {
        struct timespec pause = to_timespec(left_ns < RETRY_PAUSE_NS ? left_ns : RETRY_PAUSE_NS);
        nanosleep(&pause, NULL);
    }
    return bj_now_ns() < deadline_ns;
}

int bj_transport_connect(struct bj_transport *transport, const char *endpoint, int timeout_ms, struct bj_lane **lane,
                         struct bj_error *error)
{
    const struct bj_provider *provider = transport->provider;
    int64_t deadline_ns = bj_now_ns() + timeout_ms * BJ_NS_PER_MS;
    struct bj_error cause = {""};
    do {
        int status = provider->connect(transport, endpoint, deadline_ns, lane, &cause);
        if (status == 0) {
            adopt(transport, *lane, false);
            return 0;
        }
        if (status != -ECONNREFUSED && status != -ETIMEDOUT) {
            return bj_fail(error, -status, "cannot connect to %s://%.128s: %s", provider->name, endpoint, cause.text);
        }
    } while (pause_before_retry(deadline_ns));
    return bj_fail(error, ETIMEDOUT, "timed out after %d ms connecting to %s://%.128s: %s", timeout_ms, provider->name,
                   endpoint, cause.text);
}

/* Needs room for at least one event. */
static int poll_lane(struct bj_lane *lane, struct bj_event *events, int capacity)
{
    if (lane->lost) {
        return 0;
    }
    if (!lane->announced) {
        lane->announced = true;
        events[0] = (struct bj_event){.lane = lane, .kind = BJ_EVENT_ACCEPTED};
        return 1;
    }
    int count = lane->transport->provider->poll_lane(lane, events, capacity);
    if (count == 0 && lane->broken) {
        lane->lost = true;
        events[count++] = (struct bj_event){.lane = lane, .kind = BJ_EVENT_LOST, .data = lane->cause.text};
    }
    return count;
}

/* Moves the lanes before `next` to the back, so that a busy lane cannot keep the others from their turn. */
static void resume_at(struct bj_transport *transport, struct bj_lane *next)
{
    while (TAILQ_FIRST(&transport->lanes) != next) {
        struct bj_lane *served = TAILQ_FIRST(&transport->lanes);
        TAILQ_REMOVE(&transport->lanes, served, link);
        TAILQ_INSERT_TAIL(&transport->lanes, served, link);
    }
}

int bj_transport_poll(struct bj_transport *transport, struct bj_event *events, int capacity)
{
    int64_t now_ns = bj_now_ns();
    if (now_ns >= transport->control_due_ns) {
        transport->control_due_ns = now_ns + CONTROL_PERIOD_NS;
        transport->provider->poll_control(transport);
    }
    int count = 0;
    struct bj_lane *lane = TAILQ_FIRST(&transport->lanes);
    for (; lane != NULL && count < capacity; lane = TAILQ_NEXT(lane, link)) {
        count += poll_lane(lane, events + count, capacity - count);
    }
    if (lane != NULL) {
        resume_at(transport, lane);
    }
    return count;
}

/* Arms every lane, and returns how long the caller may sleep. */
static int64_t arm_lanes(struct bj_transport *transport, int64_t timeout_ns)
{
    for (struct bj_lane *lane = TAILQ_FIRST(&transport->lanes); lane != NULL; lane = TAILQ_NEXT(lane, link)) {
        if (lane->lost) {
            continue;
        }
        if (!lane->announced || lane->broken || !transport->provider->arm_lane(lane)) {
            return 0;
        }
        if (lane->starved && timeout_ns > STARVED_WAIT_NS) {
            timeout_ns = STARVED_WAIT_NS;
        }
    }
    return timeout_ns;
}

void bj_transport_wait(struct bj_transport *transport, int64_t timeout_ns)
{
    int64_t sleep_ns = timeout_ns > 0 ? arm_lanes(transport, timeout_ns) : 0;
    if (sleep_ns > 0) {
        /* epoll_wait counts in whole milliseconds. */
        struct pollfd ready = {.fd = transport->epoll_fd, .events = POLLIN};
        struct timespec timeout = to_timespec(sleep_ns);
        ppoll(&ready, 1, &timeout, NULL);
    }
    transport->control_due_ns = 0;
}

int bj_region_register(struct bj_transport *transport, void *address, size_t bytes, enum bj_access access,
                       struct bj_region **region, struct bj_error *error)
{
    if (address == NULL || bytes == 0 || bytes > UINTPTR_MAX - (uintptr_t)address) {
        return bj_fail(error, EINVAL, "cannot register %zu bytes at %p: that is no range of memory", bytes, address);
    }
    if ((unsigned)access > BJ_ACCESS_REMOTE_WRITE) {
        return bj_fail(error, EINVAL, "cannot register memory for the unknown access %d", (int)access);
    }
    struct bj_registration *registration = NULL;
    int status = transport->provider->register_region(transport, address, bytes, access, &registration, error);
    if (status == 0) {
        LIST_INSERT_HEAD(&transport->registrations, registration, link);
        *region = &registration->region;
    }
    return status;
}

void bj_region_expect_reuse(struct bj_transport *transport, struct bj_region *region)
{
    if (transport->provider->expect_reuse != NULL) {
        transport->provider->expect_reuse((struct bj_registration *)region);
    }
}

void bj_region_deregister(struct bj_transport *transport, struct bj_region *region)
{
    struct bj_registration *registration = (struct bj_registration *)region;
    LIST_REMOVE(registration, link);
    transport->provider->deregister_region(transport, registration);
}

static int note_starvation(struct bj_lane *lane, int status)
{
    lane->starved = status == -EAGAIN;
    return status;
}

int bj_lane_send(struct bj_lane *lane, const void *message, uint32_t bytes)
{
    if (bytes == 0 || bytes > BJ_MESSAGE_BYTES) {
        return -EINVAL;
    }
    return lane->broken ? -EAGAIN : note_starvation(lane, lane->transport->provider->send(lane, message, bytes));
}

int bj_lane_notify(struct bj_lane *lane, uint32_t immediate)
{
    return lane->broken ? -EAGAIN : note_starvation(lane, lane->transport->provider->notify(lane, immediate));
}

int bj_lane_post(struct bj_lane *lane, enum bj_direction direction, const struct bj_region *local, uint64_t remote_key,
                 const struct bj_transfer *transfers, int count)
{
    if (!lane->accepted || (unsigned)direction > BJ_WRITE || count < 0) {
        return -EINVAL;
    }
    if (lane->broken || count == 0) {
        return 0;
    }
    int offered = count < BJ_POST_TRANSFERS ? count : BJ_POST_TRANSFERS;
    for (int i = 0; i < offered; i++) {
        if (transfers[i].bytes == 0 || transfers[i].bytes > BJ_TRANSFER_BYTES) {
            return -EINVAL;
        }
    }
    return lane->transport->provider->post(lane, direction, local, remote_key, transfers, offered);
}

void bj_lane_close(struct bj_lane *lane)
{
    struct bj_transport *transport = lane->transport;
    TAILQ_REMOVE(&transport->lanes, lane, link);
    transport->provider->close_lane(lane);
}
