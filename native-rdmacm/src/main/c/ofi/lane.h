/*
 * A lane's state, and its queues and buffers from their creation to their release.
 *
 * A lane is two connections. The host opens a plain TCP socket, the control socket, and greets the server on it. The
 * server then connects libfabric's endpoint back to the host, which listens for that alone. So a server has one port,
 * and every unfinished connection to it is ours to count and drop: libfabric would keep a silent one for ever. The
 * control socket stays, to tell a peer that is gone from one that is stopped.
 */
#ifndef BJ_OFI_LANE_H
#define BJ_OFI_LANE_H

#include "rail.h"

#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>

#define RECEIVE_DEPTH 64 /* messages and immediates that a peer may have outstanding */
#define QUEUE_DEPTH 512  /* operations on a lane, unless the provider holds fewer */
#define NOTICE_ROOM 32   /* the part of the queue that transfers leave free */
#define ANNOUNCED_KEYS 32

/* All of a lane that the provider touches. */
struct ofi_memory {
    uint8_t credits_out;
    /* The peer writes these, through a region that holds nothing else. */
    struct ofi_mailbox {
        _Atomic uint8_t credits; /* how many notices the peer has taken, modulo 256 */
        uint8_t doorbell;        /* where writes with remote data land; nobody reads it */
    } mailbox;
    struct {
        char receive[BJ_MESSAGE_BYTES];
        char send[BJ_MESSAGE_BYTES];
    } buffers[];
};

/* Little-endian. The host sends it on the control socket, and the server as the data of its connection request. */
struct ofi_greeting {
    uint64_t magic;
    uint64_t token; /* chosen by the host, and repeated by the server */
    uint64_t mailbox_address;
    uint64_t mailbox_key;
    uint32_t hardware; /* whether bj_ofi_is_hardware */
    uint32_t port;     /* where the host listens */
};

/* The upper half of a write's remote data. The lower half is its value. */
enum ofi_signal {
    SIGNAL_IMMEDIATE,
    SIGNAL_ANNOUNCE, /* transfers with this key follow */
    SIGNAL_RELEASE,  /* all transfers before this have ended, as an immediate says too */
};

enum ofi_operation_kind {
    OPERATION_READ,
    OPERATION_WRITE,
    OPERATION_MESSAGE,
    OPERATION_SIGNAL,
    OPERATION_CREDIT,
};

struct ofi_operation {
    enum ofi_operation_kind kind;
    uint32_t chain; /* how many operations end with this one; 0 if it asks for no completion */
    bool done;
    const struct ofi_registration *local;
    struct bj_transfer transfer;
    uint64_t data;
};

/* A message or an immediate that has arrived. */
struct ofi_notice {
    enum bj_event_kind kind;
    uint32_t value;
    void *buffer; /* the receive that it used up, if any */
};

/* What the control socket has told of the peer. */
enum ofi_peer_state {
    PEER_PRESENT,
    PEER_DROPPED, /* it is alive, and its endpoint has failed */
    PEER_CLOSED,
    PEER_UNREACHABLE,
};

/* What an epoll event names. */
struct ofi_source {
    struct ofi_lane *lane;
};

struct ofi_lane {
    struct bj_lane base;
    struct ofi_rail *owner;
    LIST_ENTRY(ofi_lane) link; /* among the thread's lanes */
    LIST_ENTRY(ofi_lane) process_link;
    struct bj_address_text peer_address;
    struct ofi_greeting peer;
    size_t greeting_bytes;
    bool control_is_ready; /* during the handshake */
    bool open;             /* the handshake has ended */
    int64_t deadline_ns;   /* 0, or for learning why the lane is ending */

    int control_fd;
    int epoll_fd; /* the set that holds the lane's descriptors */
    struct ofi_source control_source;
    struct ofi_source queue_source; /* for the events and the completions */
    struct fid_domain *domain;
    struct fid_eq *events;
    struct fid_cq *completions;
    int events_fd;
    int completions_fd;
    struct fid_ep *endpoint; /* NULL once the lane is shut */
    struct ofi_memory *memory;
    struct ofi_registration memory_region;
    struct ofi_registration mailbox_region;
    uint64_t max_operation_bytes; /* the most that one operation moves */
    uint32_t depth;
    uint32_t buffer_count; /* of each kind, in `memory` */

    /* Running counts, which wrap around: retired <= submitted <= queued. */
    struct ofi_operation queue[QUEUE_DEPTH];
    uint32_t retired;
    uint32_t submitted;
    uint32_t queued;
    uint32_t open_posts;
    uint32_t open_reads;  /* posts of reads that have been submitted */
    uint32_t ended_posts; /* whose BJ_EVENT_COMPLETED is still to come */
    uint32_t notices_sent;
    bool credit_in_flight;
    bool refused; /* the provider has said EAGAIN, and no event may come to prompt the retry */

    /* credited <= reposted <= delivered <= arrived */
    struct ofi_notice notices[RECEIVE_DEPTH];
    uint32_t credited;
    uint32_t reposted;
    uint32_t delivered;
    uint32_t arrived;

    uint32_t announced[ANNOUNCED_KEYS];
    uint32_t announced_count;
    int64_t release_due_ns; /* 0 unless the lane is idle with keys announced */

    enum ofi_peer_state peer_state;
    bool peer_was_refused;   /* it dropped its endpoint over a transfer that failed */
    bool awaits_cause;       /* `failure` is a symptom, and the control socket may tell the cause */
    struct bj_error failure; /* why the lane was shut */
    atomic_bool needs_poll;  /* lets a host poll without the lock */
    bool armed;
    bool busy; /* the thread must serve it again before it sleeps */
};

/* The lane owns `control_fd`, which is closed if this returns NULL. */
struct ofi_lane *bj_ofi_create_lane(struct ofi_rail *rail, int control_fd, const union bj_address *peer);
/* Adds the buffers and the event queue. The base must say by now which end this is, and whether it is read-only. */
int bj_ofi_prepare_lane(struct ofi_lane *lane, struct bj_error *error);
/* Adds the endpoint, with its receives posted. */
int bj_ofi_open_endpoint(struct ofi_lane *lane, struct fi_info *info, struct bj_error *error);
/* Returns libfabric's status. */
ssize_t bj_ofi_post_receive(struct ofi_lane *lane, void *buffer);
/* Adds one of the lane's descriptors to its epoll set. */
int bj_ofi_join_epoll(struct ofi_lane *lane, int fd, struct bj_error *error);
void bj_ofi_leave_epoll(struct ofi_lane *lane, int fd);
/* Once this returns, the provider touches no memory for the lane. */
void bj_ofi_close_endpoint(struct ofi_lane *lane);
void bj_ofi_free_lane(struct ofi_lane *lane);

#endif
