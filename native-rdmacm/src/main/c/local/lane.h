/*
 * One lane between two processes of a machine. Messages go through shared rings. The socket carries only the
 * handshake, wake-up bytes and the hang-up.
 */
#ifndef BJ_LOCAL_LANE_H
#define BJ_LOCAL_LANE_H

#include "region_table.h"
#include "ring.h"

#include <sys/types.h>

/*
 * The fence: the server makes `transfer_phase` odd, checks `host_closed` and the region table, moves the data and makes
 * it even. The host withdraws its permission and then reads the phase. All of that is sequentially consistent, so
 * either the server sees the withdrawal, or the host sees the transfer and waits for its end.
 */
struct bj_lane_memory {
    struct bj_ring to_server;
    struct bj_ring to_host;
    alignas(BJ_CACHE_LINE_BYTES) _Atomic uint64_t transfer_phase;
    _Atomic uint32_t host_closed;
    _Atomic uint32_t faulted; /* `fault` says why the server has ended the lane */
    char fault[BJ_TEXT_BYTES];
};

struct bj_local_lane {
    struct bj_lane base;
    int socket_fd;
    int process_fd; /* the peer's pidfd, or -1: a child that it has forked may keep the socket open after its exit */
    pid_t peer_pid;
    struct bj_lane_memory *memory; /* NULL on a server until the handshake ends */
    struct bj_ring_writer writer;
    struct bj_ring_reader reader;

    /* The rest is for the server's end. */
    const struct bj_region_entry *host_regions;
    uint64_t transfer_phase;
    uint64_t completions;    /* posts that have ended and are not reported yet */
    int64_t liveness_due_ns; /* until then, peer_pid is taken to be the host's still */
};

/* Takes over a connected socket, even if it fails, and refuses a peer that belongs to another user. */
int bj_local_lane_create(struct bj_rail *rail, int socket_fd, struct bj_local_lane **lane, struct bj_error *error);

/* Maps the rings, and adds the peer's process to the epoll set. base.accepted says which end this is. */
int bj_local_lane_attach(struct bj_local_lane *lane, int memory_fd, struct bj_error *error);

/* Ends the lane for both sides and frees it. */
void bj_local_lane_close(struct bj_local_lane *lane);

/* Frees this process's share of the lane, and touches nothing that another process can see. */
void bj_local_lane_free(struct bj_local_lane *lane);

/* Handles what epoll has reported for one of the lane's descriptors. */
void bj_local_lane_on_ready(struct bj_local_lane *lane, uint32_t epoll_events);

/* Breaks the lane, and returns false, if the peer has hung up or exited. */
bool bj_local_lane_check_peer(struct bj_local_lane *lane);

/* Breaks a server's lane at both ends, with the same cause. */
void bj_local_lane_fault(struct bj_local_lane *lane, const struct bj_error *cause);

/* Returns on a host once the transfer that the server may have under way has ended. */
void bj_local_lane_fence(struct bj_local_lane *lane);

/* Copies text that a peer has written: ends it, and replaces whatever is not printable. */
void bj_local_copy_text(struct bj_error *copy, const char text[BJ_TEXT_BYTES]);

/* As in struct bj_provider. */
int bj_local_lane_poll(struct bj_lane *base, struct bj_event *events, int capacity);
bool bj_local_lane_arm(struct bj_lane *base);
int bj_local_lane_send(struct bj_lane *base, const void *message, uint32_t bytes);
int bj_local_lane_notify(struct bj_lane *base, uint32_t immediate);

#endif
