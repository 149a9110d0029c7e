#include "listen.h"

#include "handshake.h"
#include "shared_memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/* So that a flood of peers cannot keep a poll from returning. */
#define ACCEPTS_PER_POLL 32

void bj_local_listener_init(struct bj_local_listener *listener)
{
    listener->fd = -1;
    TAILQ_INIT(&listener->newcomers);
}

static int bind_and_watch(int fd, int epoll_fd, const char *name, struct bj_error *error)
{
    struct sockaddr_un address;
    int address_bytes = bj_local_address(name, &address, error);
    if (address_bytes < 0) {
        return address_bytes;
    }
    /* Edge-triggered, so that a connection that cannot be accepted yet does not keep the server from sleeping. */
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.ptr = NULL};
    if (bind(fd, (struct sockaddr *)&address, (socklen_t)address_bytes) == 0 && listen(fd, SOMAXCONN) == 0 &&
        epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0) {
        return 0;
    }
    if (errno == EADDRINUSE) {
        return bj_fail(error, errno, "cannot listen at local://%s: the name is in use; choose another, or none", name);
    }
    return bj_fail(error, errno, "cannot listen at local://%s: %m", name);
}

static int choose_name(const char *endpoint, char name[BJ_TEXT_BYTES], struct bj_error *error)
{
    if (endpoint[0] != '\0') {
        snprintf(name, BJ_TEXT_BYTES, "%s", endpoint);
        return 0;
    }
    uint64_t number = 0;
    int status = bj_local_random(&number, error);
    snprintf(name, BJ_TEXT_BYTES, "%016" PRIx64, number);
    return status;
}

int bj_local_listener_open(struct bj_local_listener *listener, struct bj_rail *rail, const char *endpoint,
                           char bound[BJ_TEXT_BYTES], struct bj_error *error)
{
    if (listener->fd >= 0) {
        return bj_fail(error, EALREADY, "a server on local listens under one name only");
    }
    int fd = bj_local_socket(error);
    if (fd < 0) {
        return fd;
    }
    int status = choose_name(endpoint, bound, error);
    if (status == 0) {
        status = bind_and_watch(fd, rail->epoll_fd, bound, error);
    }
    if (status < 0) {
        close(fd);
        return status;
    }
    listener->fd = fd;
    return 0;
}

static struct bj_local_lane *oldest(struct bj_local_listener *listener)
{
    return (struct bj_local_lane *)TAILQ_FIRST(&listener->newcomers);
}

static struct bj_local_lane *withdraw(struct bj_local_listener *listener, struct bj_local_lane *lane)
{
    TAILQ_REMOVE(&listener->newcomers, &lane->head, link);
    bj_rail_end_handshake(lane->head.rail);
    return lane;
}

void bj_local_listener_close(struct bj_local_listener *listener)
{
    while (oldest(listener) != NULL) {
        bj_local_lane_free(withdraw(listener, oldest(listener)));
    }
    if (listener->fd >= 0) {
        close(listener->fd);
    }
}

static int probe(pid_t pid, const struct bj_hello *hello, struct bj_error *error)
{
    if (pid == 0) {
        return bj_fail(error, ESRCH, "the server cannot see this process; run both in one PID namespace");
    }
    uint64_t value = 0;
    struct iovec local = {.iov_base = &value, .iov_len = sizeof value};
    struct iovec remote = {.iov_base = (void *)(uintptr_t)hello->probe_address, .iov_len = sizeof value};
    ssize_t bytes = process_vm_readv(pid, &local, 1, &remote, 1, 0);
    if (bytes < 0 && errno == EPERM) {
        return bj_fail(error, EPERM,
                       "the server may not read the memory of process %d; /proc/sys/kernel/yama/ptrace_scope must be "
                       "0 or 1, the program must be dumpable, and a container must allow process_vm_readv",
                       pid);
    }
    if (bytes < 0) {
        return bj_fail(error, errno, "the server cannot read the memory of process %d: %m", pid);
    }
    if (bytes != sizeof value || value != hello->probe_value) {
        return bj_fail(error, ESRCH, "process %d, which connected, is not the one that greeted the server", pid);
    }
    return 0;
}

static int admit(struct bj_local_lane *lane, const struct bj_hello *hello, const int fds[BJ_HELLO_FDS],
                 struct bj_error *error)
{
    int status = probe(lane->peer_pid, hello, error);
    if (status < 0) {
        return status;
    }
    lane->host_regions = bj_shared_memory_map(fds[BJ_HELLO_REGIONS_FD], BJ_REGION_TABLE_BYTES, PROT_READ, error);
    status = lane->host_regions == NULL ? -EPROTO : bj_local_lane_attach(lane, fds[BJ_HELLO_LANE_FD], error);
    /* Only a probe after the pidfd was opened proves that the pidfd is the host's, and not its successor's. */
    return status == 0 ? probe(lane->peer_pid, hello, error) : status;
}

void bj_local_listener_on_hello(struct bj_local_listener *listener, struct bj_local_lane *lane)
{
    struct bj_hello hello;
    int fds[BJ_HELLO_FDS];
    struct bj_verdict verdict = {0};
    int status = bj_hello_receive(lane->socket_fd, &hello, fds, &verdict.cause);
    if (status == -EAGAIN) {
        return;
    }
    if (status == 0) {
        status = admit(lane, &hello, fds, &verdict.cause);
        close(fds[BJ_HELLO_LANE_FD]);
        close(fds[BJ_HELLO_REGIONS_FD]);
    }
    verdict.code = -status;
    bool answered = send(lane->socket_fd, &verdict, sizeof verdict, MSG_NOSIGNAL) == sizeof verdict;
    bool may_try_again = status == -EPERM && lane->host_regions == NULL;
    if (answered && status == 0) {
        bj_rail_accept(lane->head.rail, &withdraw(listener, lane)->head);
    } else if (!answered || !may_try_again) {
        bj_local_lane_close(withdraw(listener, lane));
    }
}

static void refuse(int fd, const struct bj_verdict *verdict)
{
    send(fd, verdict, sizeof *verdict, MSG_NOSIGNAL);
    /* Closing on an unread hello would reset the connection, and the host would see that in place of the verdict. */
    shutdown(fd, SHUT_RDWR);
    recv(fd, &(char){0}, 1, 0);
    close(fd);
}

/* A peer of another user is hung up on, and its own check tells it why. */
static void on_connection(struct bj_local_listener *listener, struct bj_rail *rail, int fd)
{
    struct bj_verdict verdict = {0};
    struct bj_local_lane *lane = NULL;
    int64_t deadline_ns = 0;
    verdict.code = -bj_rail_begin_handshake(rail, &deadline_ns, &verdict.cause);
    if (verdict.code != 0) {
        refuse(fd, &verdict);
    } else if (bj_local_lane_create(rail, fd, &lane, &verdict.cause) < 0) {
        bj_rail_end_handshake(rail);
    } else {
        lane->head.accepted = true;
        lane->greeting_until_ns = deadline_ns;
        TAILQ_INSERT_TAIL(&listener->newcomers, &lane->head, link);
    }
}

void bj_local_listener_poll(struct bj_local_listener *listener, struct bj_rail *rail)
{
    int64_t now_ns = bj_now_ns();
    while (oldest(listener) != NULL && oldest(listener)->greeting_until_ns <= now_ns) {
        bj_local_lane_close(withdraw(listener, oldest(listener)));
    }
    for (int taken = 0; listener->backlog && taken < ACCEPTS_PER_POLL; taken++) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            listener->backlog = errno != EAGAIN;
            return;
        }
        on_connection(listener, rail, fd);
    }
}
