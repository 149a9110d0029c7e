#include "listen.h"

#include "failure.h"
#include "handshake.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define ACCEPT_BATCH 64

/* Returns the socket, and puts its port in `address`. */
static int open_listener(struct ofi_rail *rail, union bj_address *address, struct bj_error *error)
{
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* On the edge, so that a connection which cannot be accepted for lack of descriptors does not end every wait. */
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, &address->any, sizeof *address) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &address->any, &(socklen_t){sizeof *address}) == 0 &&
        bj_epoll_add(rail->base.epoll_fd, fd, EPOLLIN | EPOLLET, NULL)) {
        return fd;
    }
    int status = errno == EADDRINUSE      ? bj_fail(error, errno, "port %u is taken", bj_address_port(address))
                 : errno == EADDRNOTAVAIL ? bj_fail(error, errno, "no interface has that address; see bluejay devices")
                                          : bj_fail(error, errno, "%m");
    bj_close_fd(fd);
    return status;
}

static int add_listener(struct ofi_rail *rail, union bj_address *address, struct bj_error *error)
{
    struct fi_info *info = NULL;
    int status = bj_ofi_bind(rail, address, &info, error);
    if (status < 0) {
        return status;
    }
    bj_libfabric.freeinfo(info);
    if (rail->listener_count == LISTENERS) {
        return bj_fail(error, ENOSPC, "a device listens at no more than %d addresses", LISTENERS);
    }
    int fd = open_listener(rail, address, error);
    if (fd < 0) {
        return fd;
    }
    rail->listeners[rail->listener_count++] = fd;
    return 0;
}

int bj_ofi_listen(struct bj_rail *base, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error)
{
    struct ofi_rail *rail = (struct ofi_rail *)base;
    struct bj_error cause = {""};
    union bj_address address;
    int status = bj_ofi_parse(rail->provider, endpoint, &address, &cause);
    if (status == 0) {
        status = add_listener(rail, &address, &cause);
    }
    if (status < 0) {
        return bj_fail(error, -status, "cannot listen at %s://%.128s: %s", base->transport->name, endpoint, cause.text);
    }
    snprintf(bound, BJ_TEXT_BYTES, "%s", bj_address_format(&address).text);
    return 0;
}

/* A host that gets no reason tries again. */
static void drop(struct ofi_lane *lane, const char *reason)
{
    send(lane->control_fd, reason, strlen(reason), MSG_NOSIGNAL);
    bj_handshake_drop(&lane->base);
}

/* It connects only to the address that the control socket came from. */
static int connect_back(struct ofi_lane *lane, struct bj_error *error)
{
    union bj_address here;
    union bj_address host;
    if (getsockname(lane->control_fd, &here.any, &(socklen_t){sizeof here}) != 0 ||
        getpeername(lane->control_fd, &host.any, &(socklen_t){sizeof host}) != 0) {
        return bj_fail(error, errno, "%m");
    }
    bj_address_set_port(&host, (uint16_t)le32toh(lane->peer.port));
    struct fi_info *info = NULL;
    int status = bj_ofi_describe(lane->owner->provider, &here, &host, &info, error);
    if (status == 0) {
        status = bj_ofi_prepare_lane(lane, error);
    }
    if (status == 0) {
        status = bj_ofi_open_endpoint(lane, info, error);
    }
    if (status == 0) {
        struct ofi_greeting greeting = bj_ofi_greeting(lane, lane->peer.token, 0);
        status = fi_connect(lane->endpoint, info->dest_addr, &greeting, sizeof greeting);
        status = status == 0 ? bj_ofi_join_epoll(lane, lane->events_fd, error)
                             : bj_ofi_fail(error, status, "connect the server to the host");
    }
    bj_libfabric.freeinfo(info);
    return status;
}

/* After its greeting, a host writes to the control socket or closes it only when it gives up. */
static bool has_left(const struct ofi_lane *lane)
{
    return recv(lane->control_fd, &(char){0}, 1, MSG_PEEK) >= 0 || errno != EAGAIN;
}

static int read_greeting(struct ofi_lane *lane, struct bj_error *error)
{
    ssize_t bytes =
        recv(lane->control_fd, (char *)&lane->peer + lane->greeting_bytes, sizeof lane->peer - lane->greeting_bytes, 0);
    if (bytes <= 0) {
        return bytes < 0 && errno == EAGAIN ? 0 : -ECONNRESET;
    }
    lane->greeting_bytes += bytes;
    if (lane->greeting_bytes < sizeof lane->peer) {
        return 0;
    }
    int status = has_left(lane) ? -ECONNRESET : bj_ofi_on_greeting(lane, error);
    return status == 0 ? connect_back(lane, error) : status;
}

/* Returns 1 once the lane is open. */
static int await_connection(struct ofi_lane *lane, struct bj_error *error)
{
    struct ofi_connection_event event;
    int status = bj_ofi_take_event(lane, &event, error);
    if (status <= 0) {
        return status == 0 && has_left(lane) ? -ECONNRESET : status;
    }
    if (event.kind != FI_CONNECTED) {
        return -ECONNRESET;
    }
    bj_ofi_leave_epoll(lane, lane->events_fd);
    status = bj_ofi_join_epoll(lane, lane->completions_fd, error);
    return status < 0 ? status : 1;
}

static void step_handshake(struct ofi_lane *lane)
{
    struct bj_error reason = {""};
    int status = lane->endpoint == NULL ? read_greeting(lane, &reason) : 0;
    if (status == 0 && lane->endpoint != NULL) {
        status = await_connection(lane, &reason);
    }
    if (status > 0) {
        lane->open = true;
        bj_handshake_accept(&lane->base);
    } else if (status < 0) {
        drop(lane, reason.text);
    }
}

static bool try_accept(struct ofi_rail *rail, int listener)
{
    union bj_address peer;
    int fd = accept4(listener, &peer.any, &(socklen_t){sizeof peer}, SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct bj_error reason;
    if (fd >= 0 && bj_handshake_check_room(&rail->base, &reason) < 0) {
        send(fd, reason.text, strlen(reason.text), MSG_NOSIGNAL);
        close(fd);
        return true;
    }
    struct ofi_lane *lane = fd < 0 ? NULL : bj_ofi_create_lane(rail, fd, &peer);
    if (lane == NULL) {
        return false;
    }
    bj_handshake_begin(&rail->base, &lane->base);
    lane->epoll_fd = rail->base.epoll_fd;
    if (bj_ofi_keep_alive(fd, rail->base.transport->peer_timeout_ns, &reason) < 0 ||
        bj_ofi_join_epoll(lane, fd, &reason) < 0) {
        drop(lane, reason.text);
    } else {
        step_handshake(lane);
    }
    return true;
}

void bj_ofi_poll_handshakes(struct ofi_rail *rail)
{
    int64_t now_ns = bj_now_ns();
    for (struct bj_lane *base = TAILQ_FIRST(&rail->base.handshakes), *next = NULL; base != NULL; base = next) {
        next = TAILQ_NEXT(base, link);
        struct ofi_lane *lane = (struct ofi_lane *)base;
        /* A silent peer costs no system call, but for a last look before it is dropped. */
        if (lane->control_is_ready || lane->endpoint != NULL || now_ns >= base->handshake_deadline_ns) {
            lane->control_is_ready = false;
            step_handshake(lane);
        }
    }
    bj_handshake_expire(&rail->base, now_ns); /* first, so that they count against no newcomer */
    for (int i = 0; i < rail->listener_count; i++) {
        /* Bounded, so that a flood of connections leaves time for the lanes. */
        for (int taken = 0; taken < ACCEPT_BATCH && try_accept(rail, rail->listeners[i]); taken++) {
        }
    }
}

void bj_ofi_stop_listening(struct ofi_rail *rail)
{
    for (int i = 0; i < rail->listener_count; i++) {
        shutdown(rail->listeners[i], SHUT_RDWR); /* frees the port even if a forked child has the socket */
        close(rail->listeners[i]);
    }
}
