#include "connect.h"

#include "handshake.h"
#include "lane.h"
#include "rail.h"
#include "shared_memory.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Returns a connected socket, or a negative errno. */
static int open_socket(const char *endpoint, struct bj_error *error)
{
    struct sockaddr_un address;
    int address_bytes = bj_local_address(endpoint, &address, error);
    int fd = address_bytes < 0 ? address_bytes : bj_local_socket(error);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, (socklen_t)address_bytes) == 0) {
        return fd;
    }
    int status;
    if (errno == ECONNREFUSED) {
        status = bj_fail(error, ECONNREFUSED, "no server listens under that name in this network namespace");
    } else if (errno == EAGAIN) {
        status = bj_fail(error, ECONNREFUSED, "the server is not accepting connections");
    } else {
        status = bj_fail(error, errno, "%m");
    }
    close(fd);
    return status;
}

static bool await_readable(int fd, int64_t deadline_ns)
{
    struct pollfd ready = {.fd = fd, .events = POLLIN};
    for (int64_t left_ns = deadline_ns - bj_now_ns(); left_ns > 0; left_ns = deadline_ns - bj_now_ns()) {
        if (poll(&ready, 1, (int)((left_ns + BJ_NS_PER_MS - 1) / BJ_NS_PER_MS)) > 0) {
            return true;
        }
    }
    return false;
}

static int greet(struct bj_local_lane *lane, const int fds[BJ_HELLO_FDS], int64_t deadline_ns, struct bj_error *error)
{
    struct bj_hello hello = {.version = BJ_LOCAL_VERSION | (lane->base.read_only ? BJ_HELLO_READ_ONLY : 0),
                             .probe_address = (uintptr_t)&hello.probe_value};
    int status = bj_random_word(&hello.probe_value, error);
    if (status < 0) {
        return status;
    }
    /* A server that is full gives its reply and hangs up without waiting for the hello. */
    if (!bj_hello_send(lane->socket_fd, &hello, fds) && errno != EPIPE) {
        return bj_fail(error, ECONNREFUSED, "cannot greet the server (process %d): %m", lane->peer_pid);
    }
    if (!await_readable(lane->socket_fd, deadline_ns)) {
        return bj_fail(error, ETIMEDOUT, "the server (process %d) does not answer", lane->peer_pid);
    }
    struct bj_hello_reply reply;
    if (recv(lane->socket_fd, &reply, sizeof reply, 0) != sizeof reply || reply.code < 0) {
        return bj_fail(error, ECONNREFUSED, "the server (process %d) hung up", lane->peer_pid);
    }
    bj_local_copy_text(error, reply.cause.text);
    return -reply.code;
}

static int shake_hands(struct bj_local_lane *lane, const int fds[BJ_HELLO_FDS], int64_t deadline_ns,
                       struct bj_error *error)
{
    int status = greet(lane, fds, deadline_ns, error);
    /*
     * Yama keeps one exception for a process, and Open MPI's shared-memory transport may have opened it to everyone.
     * The server's refusal shows that it has not, so naming the server takes nothing away from it. Naming a second
     * one would shut out the first.
     */
    if (status == -EPERM && !lane->base.read_only &&
        prctl(PR_SET_PTRACER, (unsigned long)lane->peer_pid, 0UL, 0UL, 0UL) == 0) {
        status = greet(lane, fds, deadline_ns, error);
    }
    return status;
}

static int establish(struct bj_local_lane *lane, int regions_fd, int64_t deadline_ns, struct bj_error *error)
{
    int memory_fd = bj_shared_memory_create("bluejay-lane", sizeof(struct bj_lane_memory), error);
    if (memory_fd < 0) {
        return memory_fd;
    }
    int status = bj_local_lane_attach(lane, memory_fd, error);
    if (status == 0) {
        const int fds[BJ_HELLO_FDS] = {[BJ_HELLO_LANE_FD] = memory_fd, [BJ_HELLO_REGIONS_FD] = regions_fd};
        status = shake_hands(lane, fds, deadline_ns, error);
    }
    close(memory_fd);
    return status;
}

int bj_local_connect(struct bj_rail *rail, const struct bj_dial *dial, struct bj_lane **connected,
                     struct bj_error *error)
{
    int socket_fd = open_socket(dial->endpoint, error);
    if (socket_fd < 0) {
        return socket_fd;
    }
    struct bj_local_lane *lane = NULL;
    int status = bj_local_lane_create(rail, socket_fd, &lane, error);
    if (status < 0) {
        return status;
    }
    lane->base.read_only = dial->read_only;
    status = dial->read_only ? bj_check_spare_descriptors(socket_fd, error) : 0;
    if (status == 0) {
        status = establish(lane, ((struct local_rail *)rail)->regions.fd, dial->deadline_ns, error);
    }
    if (status < 0) {
        bj_local_lane_close(lane);
        return status;
    }
    *connected = &lane->base;
    return 0;
}
