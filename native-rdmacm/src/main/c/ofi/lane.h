/*
 * The state of the ofi provider, and what its files offer each other.
 *
 * A lane is two connections. The host opens a plain TCP socket, the watch, and greets the server on it. The server then
 * connects libfabric's endpoint back to the host, which listens for that alone. So a server has one port, and every
 * unfinished connection to it is ours to count and drop: libfabric would keep a silent one for ever. The watch stays,
 * to tell a peer that is gone from one that is stopped.
 */
#ifndef BJ_OFI_H
#define BJ_OFI_H

#include "library.h"
#include "provider.h"

#include <pthread.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <stdatomic.h>

#define RECEIVE_DEPTH 64 /* messages and immediates that a peer may have outstanding */
#define QUEUE_DEPTH 512  /* operations on a lane, unless the provider holds fewer */
#define NOTICE_ROOM 32   /* the part of the queue that transfers leave free */
#define GUARDED_KEYS 32
#define LISTENERS 16

LIST_HEAD(ofi_lanes, ofi_lane);

/* The thread that serves the lanes which this end connected. */
struct ofi_progress {
    bool running;
    atomic_bool stopping;
    pthread_t thread;
    int epoll_fd;
    int kick_fd;
    struct ofi_lanes lanes;
};

struct ofi_rail {
    struct bj_rail base;
    const char *provider;
    pid_t process;
    struct fi_info *info; /* NULL until the rail has a device */
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    uint16_t key_serial;

    int listeners[LISTENERS];
    int listener_count;
    struct ofi_lanes handshakes;

    pthread_mutex_t lock;      /* guards the open lanes, and the thread's list of them */
    pthread_mutex_t turnstile; /* held while waiting for the lock, so that neither thread takes it twice in a row */
    int wake_fd;               /* the thread ends the caller's wait with it */
    struct ofi_progress progress;
};

struct ofi_registration {
    struct bj_registration base;
    struct fid_mr *handle;
    bool remote;
};

/* All of a lane that the provider touches. */
struct ofi_memory {
    char receives[RECEIVE_DEPTH][BJ_MESSAGE_BYTES];
    char sends[RECEIVE_DEPTH][BJ_MESSAGE_BYTES];
    uint8_t credits_out;
    /* The peer writes these, through a region that holds nothing else. */
    struct ofi_mailbox {
        _Atomic uint8_t credits; /* how many notices the peer has taken, modulo 256 */
        uint8_t doorbell;        /* where writes with remote data land; nobody reads it */
    } mailbox;
};

/* Little-endian. The host sends it on the watch, and the server as the data of its connection request. */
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
    SIGNAL_TOUCH,   /* transfers with this key follow */
    SIGNAL_RELEASE, /* all transfers before this have ended, as an immediate says too */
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

/* What the watch has told of the peer. */
enum ofi_peer_state {
    PEER_PRESENT,
    PEER_DROPPED, /* it is alive, and its endpoint has failed */
    PEER_CLOSED,
    PEER_UNREACHABLE,
};

struct ofi_lane {
    struct bj_lane base;
    struct ofi_rail *owner;
    LIST_ENTRY(ofi_lane) link; /* among the handshakes, or the thread's lanes */
    LIST_ENTRY(ofi_lane) process_link;
    struct bj_address_text peer_address;
    struct ofi_greeting peer;
    size_t greeting_bytes;
    bool watch_is_ready; /* during the handshake */
    bool open;           /* the handshake has ended */
    bool is_server;      /* base.accepted, which the common code writes without our lock */
    int64_t deadline_ns; /* for the handshake; later 0, or for learning why the lane is ending */

    int watch_fd;
    int epoll_fd; /* the set that holds the lane's descriptors */
    struct fid_eq *events;
    int events_fd;
    struct fid_cq *completions;
    int completions_fd;
    struct fid_ep *endpoint; /* NULL once the lane is shut */
    struct ofi_memory *memory;
    struct ofi_registration memory_region;
    struct ofi_registration mailbox_region;
    uint64_t piece_bytes; /* the most that one operation moves */
    uint32_t depth;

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

    uint32_t touched[GUARDED_KEYS];
    uint32_t touched_count;

    enum ofi_peer_state peer_state;
    bool peer_was_refused;   /* it dropped its endpoint over a transfer that failed */
    bool blames_peer;        /* `failure` is a symptom, and the watch may tell the cause */
    struct bj_error failure; /* why the lane was shut */
    atomic_bool has_news;    /* lets a host poll without the lock */
    bool armed;
};

/* domain.c: the rail's device */

/* Gives the rail the device that has `address`, or returns -EXDEV if it has another. The caller frees `info`. */
int bj_ofi_bind(struct ofi_rail *rail, const union bj_address *address, struct fi_info **info, struct bj_error *error);
void bj_ofi_unbind(struct ofi_rail *rail);

/* region.c */

int bj_ofi_pin(struct ofi_rail *rail, void *address, size_t bytes, uint64_t access, struct ofi_registration *region,
               struct bj_error *error);
void bj_ofi_unpin(struct ofi_registration *region);
/* What the provider calls `address` in the peer's region that has `key`. */
uint64_t bj_ofi_remote_address(const struct ofi_rail *rail, uint64_t address, uint64_t key);
int bj_ofi_register(struct bj_rail *rail, void *address, size_t bytes, enum bj_access access,
                    struct bj_registration **registration, struct bj_error *error);
void bj_ofi_deregister(struct bj_rail *rail, struct bj_registration *registration);

/* lane.c: a lane's resources */

/* The lane owns `watch_fd`, which is closed if this returns NULL. */
struct ofi_lane *bj_ofi_create_lane(struct ofi_rail *rail, int watch_fd, const union bj_address *peer);
/* Adds the memory and the event queue. */
int bj_ofi_equip(struct ofi_lane *lane, struct bj_error *error);
/* Adds the endpoint, with its receives posted. */
int bj_ofi_open_endpoint(struct ofi_lane *lane, struct fi_info *info, struct bj_error *error);
/* Adds one of the lane's descriptors to its epoll set. */
int bj_ofi_observe(struct ofi_lane *lane, int fd, struct bj_error *error);
void bj_ofi_ignore(struct ofi_lane *lane, int fd);
/* Once this returns, the provider touches no memory for the lane. */
void bj_ofi_close_endpoint(struct ofi_lane *lane);
void bj_ofi_free_lane(struct ofi_lane *lane);

/* handshake.c, listen.c and connect.c: connection set-up */

struct ofi_connection_event {
    uint32_t kind;
    struct fi_info *request;      /* for FI_CONNREQ; the caller frees it */
    struct ofi_greeting greeting; /* likewise */
};

struct ofi_greeting bj_ofi_greeting(const struct ofi_lane *lane, uint64_t token, uint16_t port);
int bj_ofi_check_greeting(const struct ofi_lane *lane, const struct ofi_greeting *greeting, struct bj_error *error);
/* Returns 1 with an event, 0 if there is none and events_fd will tell of the next, or a negative errno. */
int bj_ofi_take_event(struct ofi_lane *lane, struct ofi_connection_event *event, struct bj_error *error);

int bj_ofi_listen(struct bj_rail *rail, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error);
void bj_ofi_poll_handshakes(struct ofi_rail *rail);
void bj_ofi_stop_listening(struct ofi_rail *rail);
int bj_ofi_connect(struct bj_rail *rail, const char *endpoint, int64_t deadline_ns, struct bj_lane **lane,
                   struct bj_error *error);

/* fork.c */

void bj_ofi_keep_from_children(struct ofi_lane *lane);
void bj_ofi_close_watch(struct ofi_lane *lane);
/* In a forked child, closing must do nothing: the sockets are the parent's too, and the thread is only the parent's. */
bool bj_ofi_is_inherited(const struct ofi_rail *rail);

/* progress.c */

void bj_ofi_lock(struct ofi_rail *rail);
void bj_ofi_unlock(struct ofi_rail *rail);
/* Hands a connected lane to the rail's thread, which starts with the first. */
int bj_ofi_start_serving(struct ofi_lane *lane, struct bj_error *error);
void bj_ofi_kick(struct ofi_rail *rail);
void bj_ofi_stop_progress(struct ofi_rail *rail);
/* Does the thread's work on one lane, under the lock. Returns whether it may sleep until a descriptor is ready. */
bool bj_ofi_serve(struct ofi_lane *lane);

/* post.c and completion.c: the data path. Those that take a struct ofi_lane need the lock. */

int bj_ofi_send(struct bj_lane *lane, const void *message, uint32_t bytes);
int bj_ofi_notify(struct bj_lane *lane, uint32_t immediate);
int bj_ofi_post(struct bj_lane *lane, enum bj_direction direction, const struct bj_registration *local,
                uint64_t remote_key, const struct bj_transfer *transfers, int count);
int bj_ofi_poll_lane(struct bj_lane *lane, struct bj_event *events, int capacity);
bool bj_ofi_arm_lane(struct bj_lane *lane);

void bj_ofi_queue_signal(struct ofi_lane *lane, enum ofi_signal signal, uint32_t value);
bool bj_ofi_owes_credits(const struct ofi_lane *lane);
/* Queues the credits and the release that are due, and submits all that may go. */
void bj_ofi_flush(struct ofi_lane *lane);
/* Returns libfabric's status. */
ssize_t bj_ofi_post_receive(struct ofi_lane *lane, void *buffer);
/* Lets the provider work, empties the completion queue, and flushes. */
void bj_ofi_reap(struct ofi_lane *lane);
/* Returns whether completions_fd will tell of the next completion. */
bool bj_ofi_try_wait(struct ofi_lane *lane);
bool bj_ofi_has_event(const struct ofi_lane *lane);

/* guard.c: keeps software providers out of memory that has been deregistered */

/* Queues at most two signals, which must go before transfers with `key`. */
void bj_ofi_announce(struct ofi_lane *lane, uint64_t key);
void bj_ofi_on_touch(struct ofi_lane *lane, uint32_t tag);
/* Returns once no lane uses the region, whose handle has been closed if it is remote. */
void bj_ofi_vacate(struct ofi_rail *rail, const struct ofi_registration *region);

/* watch.c: the end of a lane, and its cause */

int bj_ofi_keep_alive(int watch_fd, int64_t peer_timeout_ns, struct bj_error *error);
void bj_ofi_read_watch(struct ofi_lane *lane);
/* Closes the endpoint for a cause that is known here. */
void bj_ofi_shut(struct ofi_lane *lane, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Closes an endpoint that has failed, for a cause that the peer may know. */
void bj_ofi_on_failure(struct ofi_lane *lane, const char *symptom);
bool bj_ofi_has_ended(const struct ofi_lane *lane);
/* Breaks a lane that has ended. Only the caller's thread may. */
void bj_ofi_break(struct ofi_lane *lane);

#endif
