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

static int start_listening(int fd, int epoll_fd, const char *name, struct bj_error *error)
{
    struct sockaddr_un address;
    int address_bytes = bj_local_address(name, &address, error);
    if (address_bytes < 0) {
        return address_bytes;
    }
    /* Edge-triggered, so that a connection that cannot be accepted yet does not keep the server from sleeping. */
    if (bind(fd, (struct sockaddr *)&address, (socklen_t)address_bytes) == 0 && listen(fd, SOMAXCONN) == 0 &&
        bj_epoll_add(epoll_fd, fd, EPOLLIN | EPOLLET, NULL)) {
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
    int status = bj_random_word(&number, error);
    snprintf(name, BJ_TEXT_BYTES, "%016" PRIx64, number);
    return status;
}

int bj_local_listen(struct bj_rail *base, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error)
{
    struct local_rail *rail = (struct local_rail *)base;
    if (rail->listener_fd >= 0) {
        return bj_fail(error, EALREADY, "a server on local listens under one name only");
    }
    int fd = bj_local_socket(error);
    if (fd < 0) {
        return fd;
    }
    int status = choose_name(endpoint, bound, error);
    if (status == 0) {
        status = start_listening(fd, base->epoll_fd, bound, error);
    }
    if (status < 0) {
        close(fd);
        return status;
    }
    rail->listener_fd = fd;
    return 0;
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
    lane->base.read_only = hello->version & BJ_HELLO_READ_ONLY;
    lane->host_regions = bj_shared_memory_map(fds[BJ_HELLO_REGIONS_FD], BJ_REGION_TABLE_BYTES, PROT_READ, error);
    status = lane->host_regions == NULL ? -EPROTO : bj_local_lane_attach(lane, fds[BJ_HELLO_LANE_FD], error);
    /* Only a probe after the pidfd was opened proves that the pidfd is the host's, and not its successor's. */
    return status == 0 ? probe(lane->peer_pid, hello, error) : status;
}

void bj_local_on_hello(struct bj_local_lane *lane)
{
    struct bj_hello hello;
    int fds[BJ_HELLO_FDS];
    struct bj_hello_reply reply = {0};
    int status = bj_hello_receive(lane->socket_fd, &hello, fds, &reply.cause);
    if (status == -EAGAIN) {
        return;
    }
    if (status == 0) {
        status = admit(lane, &hello, fds, &reply.cause);
        close(fds[BJ_HELLO_LANE_FD]);
        close(fds[BJ_HELLO_REGIONS_FD]);
    }
    reply.code = -status;
    bool answered = send(lane->socket_fd, &reply, sizeof reply, MSG_NOSIGNAL) == sizeof reply;
    bool may_try_again = status == -EPERM && lane->host_regions == NULL;
    if (answered && status == 0) {
        bj_handshake_accept(&lane->base);
    } else if (!answered || !may_try_again) {
        bj_handshake_drop(&lane->base);
    }
}

static void refuse(int fd, const struct bj_hello_reply *reply)
{
    send(fd, reply, sizeof *reply, MSG_NOSIGNAL);
    /* Closing on an unread hello would reset the connection, and the host would see that in place of the reply. */
    shutdown(fd, SHUT_RDWR);
    recv(fd, &(char){0}, 1, 0);
    close(fd);
}

/* A peer of another user is hung up on, and its own check tells it why. */
static void on_connection(struct bj_rail *rail, int fd)
{
    struct bj_hello_reply reply = {0};
    struct bj_local_lane *lane = NULL;
    reply.code = -bj_handshake_check_room(rail, &reply.cause);
    if (reply.code != 0) {
        refuse(fd, &reply);
    } else if (bj_local_lane_create(rail, fd, &lane, &reply.cause) == 0) {
        bj_handshake_begin(rail, &lane->base);
    }
}

void bj_local_poll_listener(struct local_rail *rail)
{
    bj_handshake_expire(&rail->base, bj_now_ns()); /* first, so that they count against no newcomer */
    for (int taken = 0; rail->backlog && taken < ACCEPTS_PER_POLL; taken++) {
        int fd = accept4(rail->listener_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            rail->backlog = errno != EAGAIN;
            return;
        }
        on_connection(&rail->base, fd);
    }
}
