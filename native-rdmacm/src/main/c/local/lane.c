#include "lane.h"

#include "shared_memory.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Most transfers end within this many yields. A longer one is awaited asleep. */
#define FENCE_YIELDS 1000

static int join_epoll(struct bj_local_lane *lane, int fd, struct bj_error *error)
{
    if (!bj_epoll_add(lane->base.rail->epoll_fd, fd, EPOLLIN | EPOLLRDHUP, lane)) {
        return bj_fail(error, errno, "cannot watch a lane: %m");
    }
    return 0;
}

/* Closing would not do: epoll keeps a descriptor for as long as a forked child holds a copy. */
static void leave_epoll(struct bj_local_lane *lane)
{
    epoll_ctl(lane->base.rail->epoll_fd, EPOLL_CTL_DEL, lane->socket_fd, NULL);
    if (lane->process_fd >= 0) {
        epoll_ctl(lane->base.rail->epoll_fd, EPOLL_CTL_DEL, lane->process_fd, NULL);
    }
}

static int identify_peer(struct bj_local_lane *lane, struct bj_error *error)
{
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    if (getsockopt(lane->socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) < 0) {
        return bj_fail(error, errno, "cannot identify the peer: %m");
    }
    if (peer.uid != geteuid()) {
        return bj_fail(error, EACCES, "the peer runs as user %u and this process as user %u; run both as one user",
                       peer.uid, geteuid());
    }
    lane->peer_pid = peer.pid;
    return 0;
}

int bj_local_lane_create(struct bj_rail *rail, int socket_fd, struct bj_local_lane **created, struct bj_error *error)
{
    struct bj_local_lane *lane = calloc(1, sizeof *lane);
    if (lane == NULL) {
        close(socket_fd);
        return bj_fail(error, ENOMEM, "out of memory");
    }
    lane->base.rail = rail;
    lane->socket_fd = socket_fd;
    lane->process_fd = -1;
    int status = identify_peer(lane, error);
    if (status == 0) {
        status = join_epoll(lane, socket_fd, error);
    }
    if (status < 0) {
        bj_local_lane_free(lane);
        return status;
    }
    *created = lane;
    return 0;
}

int bj_local_lane_attach(struct bj_local_lane *lane, int memory_fd, struct bj_error *error)
{
    lane->memory = bj_shared_memory_map(memory_fd, sizeof *lane->memory, PROT_READ | PROT_WRITE, error);
    if (lane->memory == NULL) {
        return -EPROTO;
    }
    lane->writer.ring = lane->base.accepted ? &lane->memory->to_host : &lane->memory->to_server;
    lane->reader.ring = lane->base.accepted ? &lane->memory->to_server : &lane->memory->to_host;
    /* Before Linux 5.3 there is no pidfd, and the socket must do alone. */
    lane->process_fd = (int)syscall(SYS_pidfd_open, lane->peer_pid, 0);
    return lane->process_fd >= 0 ? join_epoll(lane, lane->process_fd, error) : 0;
}

void bj_local_lane_close(struct bj_local_lane *lane)
{
    if (!lane->base.accepted && lane->memory != NULL) {
        atomic_store(&lane->memory->host_closed, 1);
        bj_local_lane_fence(lane);
    }
    leave_epoll(lane);
    shutdown(lane->socket_fd, SHUT_RDWR);
    bj_local_lane_free(lane);
}

void bj_local_lane_free(struct bj_local_lane *lane)
{
    if (lane->host_regions != NULL) {
        munmap((void *)lane->host_regions, BJ_REGION_TABLE_BYTES);
    }
    bj_close_fd(lane->process_fd);
    if (lane->memory != NULL) {
        munmap(lane->memory, sizeof *lane->memory);
    }
    close(lane->socket_fd);
    free(lane);
}

static bool peer_has_gone(const struct bj_local_lane *lane, int timeout_ms)
{
    struct pollfd ends[] = {{.fd = lane->socket_fd, .events = POLLRDHUP}, {.fd = lane->process_fd, .events = POLLIN}};
    return poll(ends, 2, timeout_ms) > 0;
}

void bj_local_copy_text(struct bj_error *copy, const char text[BJ_TEXT_BYTES])
{
    memcpy(copy->text, text, BJ_TEXT_BYTES);
    copy->text[BJ_TEXT_BYTES - 1] = '\0';
    bj_make_printable(copy->text);
}

static void on_hang_up(struct bj_local_lane *lane)
{
    leave_epoll(lane);
    if (!lane->base.accepted && atomic_load_explicit(&lane->memory->faulted, memory_order_acquire) != 0) {
        struct bj_error fault;
        bj_local_copy_text(&fault, lane->memory->fault);
        bj_lane_break(&lane->base, "%s", fault.text);
    } else {
        bj_lane_break(&lane->base, "the %s (process %d) closed the lane or exited",
                      lane->base.accepted ? "host" : "server", lane->peer_pid);
    }
}

bool bj_local_lane_check_peer(struct bj_local_lane *lane)
{
    bool gone = peer_has_gone(lane, 0);
    if (gone) {
        on_hang_up(lane);
    }
    return !gone;
}

void bj_local_lane_on_ready(struct bj_local_lane *lane, uint32_t epoll_events)
{
    bj_lane_wake(&lane->base);
    char doorbell;
    if (epoll_events != EPOLLIN || recv(lane->socket_fd, &doorbell, 1, MSG_DONTWAIT) <= 0) {
        bj_local_lane_check_peer(lane);
    }
}

void bj_local_lane_fault(struct bj_local_lane *lane, const struct bj_error *cause)
{
    bj_lane_break(&lane->base, "%s", cause->text);
    memcpy(lane->memory->fault, lane->base.cause.text, BJ_TEXT_BYTES);
    atomic_store_explicit(&lane->memory->faulted, 1, memory_order_release);
    shutdown(lane->socket_fd, SHUT_RDWR);
}

void bj_local_lane_fence(struct bj_local_lane *lane)
{
    uint64_t phase = atomic_load(&lane->memory->transfer_phase);
    for (long round = 0; phase % 2 == 1 && atomic_load(&lane->memory->transfer_phase) == phase; round++) {
        if (round < FENCE_YIELDS) {
            sched_yield();
        } else if (peer_has_gone(lane, 1)) {
            return;
        }
    }
}

int bj_local_lane_poll(struct bj_lane *base, struct bj_event *events, int capacity)
{
    struct bj_local_lane *lane = (struct bj_local_lane *)base;
    int count = 0;
    for (; lane->completions > 0 && count < capacity; lane->completions--) {
        events[count++] = (struct bj_event){.lane = base, .kind = BJ_EVENT_COMPLETED};
    }
    int taken = bj_ring_take(&lane->reader, base, events + count, capacity - count);
    if (taken < 0) {
        bj_lane_break(base, "process %d has corrupted the lane's shared memory", lane->peer_pid);
        return count;
    }
    return count + taken;
}

bool bj_local_lane_arm(struct bj_lane *base)
{
    struct bj_local_lane *lane = (struct bj_local_lane *)base;
    return lane->completions == 0 && bj_ring_arm(&lane->reader);
}

static int put(struct bj_local_lane *lane, const void *message, uint32_t value)
{
    int status = bj_ring_put(&lane->writer, message, value);
    if (status == 0 && bj_ring_claim_wakeup(&lane->writer)) {
        /* Failure is harmless: a full socket has woken the peer already, and epoll reports a closed one. */
        send(lane->socket_fd, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
    }
    return status;
}

int bj_local_lane_send(struct bj_lane *base, const void *message, uint32_t bytes)
{
    return put((struct bj_local_lane *)base, message, bytes);
}

int bj_local_lane_notify(struct bj_lane *base, uint32_t immediate)
{
    return put((struct bj_local_lane *)base, NULL, immediate);
}
